"""Notes on the pass that this thread is running. Outside a pass they are dropped."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class Notes:
    error: str = ""
    terminal: bool = False
    in_sync: bool = False
    corrected: bool = False
    secrets: list[Collection[str]] = field(default_factory=list)

    def blanked(self, text: str) -> str:
        return blank(text, {value for group in self.secrets for value in group})


_current: ContextVar[Notes] = ContextVar("notes")


def blank(text: str, secrets: Collection[str]) -> str:
    """The longest first, since one may be part of another."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return text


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
