"""Notes on the reconcile that this thread is running. Outside a reconcile they are dropped."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeAlias

from reconcilers.resource.keys import Object

Redact: TypeAlias = Callable[[str, Object], str]
"""Masks the secrets in a text, given the object that the reconcile read (empty if it read none)."""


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
        """The text without the secrets that the reconcile has read, or that its object holds."""
        text = blank(text, {value for group in self.secrets for value in group})
        return self.redact(text, self.obj) if self.redact else text


_current: ContextVar[Notes] = ContextVar("notes")


def blank(text: str, secrets: Collection[str]) -> str:
    """Masks each secret in the text, the longest first, since one may be part of another."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return text


def blanked(text: str) -> str:
    """The text without the running reconcile's secrets. Outside a reconcile, it is unchanged."""
    notes = _current.get(None)
    return notes.blanked(text) if notes else text


def failed(message: str, *, terminal: bool = False) -> None:
    """Records a failure that the reconciler handles itself. A `terminal` failure is not retried."""
    if notes := _current.get(None):
        notes.error, notes.terminal = message or "failed", terminal


def conceal(secrets: Collection[str]) -> None:
    """Registers secrets to mask in the reconcile's error. The collection may grow afterwards."""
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
    """Records that the external resource matches its spec."""
    if notes := _current.get(None):
        notes.in_sync = True


def corrected() -> None:
    """Records that the external resource differed from its spec, and was updated."""
    if notes := _current.get(None):
        notes.corrected = True
