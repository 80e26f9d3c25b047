"""Finds the catalogue's entries for an error."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import re2

from xplane_admin.analysis.failures import parsing
from xplane_admin.analysis.failures.entries import (
    CatalogueError,
    Entry,
    Rank,
    catalogue,
    pattern_options,
)

_RANKS = list(Rank)
_ABOUT_A_LINE = ("functions.line_", "steps.pipeline")
_OPERATORS = "operators."


class Match(NamedTuple):
    error: parsing.ParsedError
    entries: tuple[Entry, ...]
    """Every entry that fits, the best first."""

    @property
    def best(self) -> Entry | None:
        """The entry that explains the error, or None if the error is unknown."""
        return next((entry for entry in self.entries if entry.rank is not Rank.STEP), None)

    @property
    def code(self) -> str:
        return next((entry.code for entry in self.entries if entry.code), "")

    def values(self) -> dict[str, str]:
        """What the error names, according to its best entry and to the steps that wrap it."""
        found: dict[str, str] = {}
        best = self.best
        for entry in self.entries:
            if entry is best or entry.rank is Rank.STEP:
                found = entry.capture(self.error.text) | found
        return found


class _Patterns:
    """Many patterns that are tried in one pass, each on behalf of an entry."""

    def __init__(self, patterns: Iterable[tuple[Entry, str]]) -> None:
        self._set = re2.Set.SearchSet(pattern_options())
        self._ids = []
        for entry, pattern in patterns:
            try:
                self._set.Add(pattern)
            except re2.error:
                raise CatalogueError(f"{entry.id}: {pattern!r} is no RE2 pattern") from None
            self._ids.append(entry.id)
        self._set.Compile()

    def found_in(self, text: str) -> set[str]:
        return {self._ids[index] for index in self._set.Match(text) or ()}


class Matcher:
    def __init__(self, entries: dict[str, Entry]) -> None:
        self._entries = entries
        self._places = {id: place for place, id in enumerate(entries)}
        every = entries.values()
        self._codes = _Patterns((e, _glob(code)) for e in every for code in e.codes)
        self._phrases = _Patterns((e, phrase) for e in every for phrase in e.phrases)
        self._required = _Patterns((e, e.requires) for e in every if e.requires)
        self._excluded = _Patterns((e, e.unless) for e in every if e.unless)
        self._by_reason_or_status: dict[str | int, set[str]] = defaultdict(set)
        for entry in every:
            keys: tuple[str | int, ...] = (*entry.reasons, *entry.statuses)
            for key in keys:
                self._by_reason_or_status[key].add(entry.id)

    def match(self, message: str, role: str, kind: str = "", reason: str = "") -> Match:
        """The entries by rank. In one rank, a reason or a code beats a phrase, a phrase beats a
        status, and then the earlier entry wins."""
        error = parsing.parse(message, reason)
        signs = (
            self._by_reason_or_status.get(reason, set())
            | self._codes.found_in("\n".join(error.codes)),
            self._phrases.found_in(error.text),
            self._by_reason_or_status.get(error.status, set()),
        )
        required = self._required.found_in(error.text)
        ids = set.union(*signs) - self._excluded.found_in(error.text)
        if parsing.AT_LINE.search(error.text):
            # It quotes a program, whose words may be those of any other error.
            ids = {id for id in ids if id.startswith(_ABOUT_A_LINE)}
        fitting = [
            entry
            for entry in map(self._entries.__getitem__, ids)
            if (not entry.requires or entry.id in required)
            and (not entry.roles or role in entry.roles)
            and (not entry.kinds or kind in entry.kinds)
            and (not entry.steps or error.step in entry.steps)
        ]

        # The remedies of the other entries are about providers and their configs.
        fitting = [entry for entry in fitting if entry.id.startswith(_OPERATORS)] or fitting

        def order(entry: Entry) -> tuple[int, int, int]:
            sign = [entry.id in found for found in signs].index(True)
            return _RANKS.index(entry.rank), sign, self._places[entry.id]

        return Match(error, tuple(sorted(fitting, key=order)))


@lru_cache(maxsize=1024)
def match(message: str, role: str, kind: str = "", reason: str = "") -> Match:
    """Looks an error up in the shipped catalogue. `role` and `kind` are those of its object."""
    return _matcher().match(message, role, kind, reason)


@cache
def _matcher() -> Matcher:
    return Matcher(catalogue())


def _glob(code: str) -> str:
    return f"(?m)^{'.*'.join(map(re2.escape, code.split('*')))}$"
