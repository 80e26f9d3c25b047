"""Notes on the pass that this thread is running. Outside a pass they are dropped."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeAlias

from reconcilers.resource.keys import Object

Redact: TypeAlias = Callable[[str, Object], str]
"""Takes a text, and the object that the pass read, or an empty one if it read none."""


@dataclass
class Notes:
    error: str = ""
    terminal: bool = False
    in_sync: bool = False
    corrected: bool = False
    secrets: list[Collection[str]] = field(default_factory=list)
    obj: Object = field(default_factory=dict, repr=False)
    redact: Redact | None = None

    def blanked(self, text: str) -> str:
        """The text without the secrets that the pass has read, or that its object holds."""
        text = blank(text, {value for group in self.secrets for value in group})
        return self.redact(text, self.obj) if self.redact else text


_current: ContextVar[Notes] = ContextVar("notes")


def blank(text: str, secrets: Collection[str]) -> str:
    """The longest first, since one may be part of another."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return text


def blanked(text: str) -> str:
    """The text without the running pass's secrets. Outside a pass, it is unchanged."""
    notes = _current.get(None)
    return notes.blanked(text) if notes else text


def failed(message: str, *, terminal: bool = False) -> None:
    """For a failure that the pass handles itself. `terminal` says that it will not be retried."""
    if notes := _current.get(None):
        notes.error, notes.terminal = message or "failed", terminal


def conceal(secrets: Collection[str]) -> None:
    """Blanks these out of the pass's error. The collection may grow until the pass ends."""
    if notes := _current.get(None):
        notes.secrets.append(secrets)


@contextmanager
def taking(notes: Notes) -> Iterator[None]:
    token = _current.set(notes)
    try:
        yield
    finally:
        _current.reset(token)


def in_sync() -> None:
    """The external resource is as it should be."""
    if notes := _current.get(None):
        notes.in_sync = True


def corrected() -> None:
    """The external resource differed, and has been updated."""
    if notes := _current.get(None):
        notes.corrected = True
