"""The shared reader, with the console's limits and its kind of refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from reconcilers.resource import parsing
from reconcilers.resource.parsing import NO_BREAK, Limits, Located, ReadError
from xplane_admin.audit.trail import RefusedError

__all__ = ["LIMITS", "NO_BREAK", "Located", "ManifestError", "documents", "refusing"]

LIMITS = Limits(size=1024 * 1024, values=100_000, characters=2 * 1024 * 1024)


class ManifestError(RefusedError):
    def __init__(self, line: int, cause: str) -> None:
        message = f"Line {line}: {cause}" if line else cause
        super().__init__("invalid_manifest", message, HTTPStatus.BAD_REQUEST)
        self.line = line


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        raise ManifestError(error.line, error.cause) from None


def documents(text: str) -> Iterator[tuple[int, Any]]:
    with refusing():
        yield from parsing.documents(text, LIMITS)
