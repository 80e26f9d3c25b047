"""The console's limits on a manifest, and its refusal of one that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from reconcilers.resource.parsing import Limits, ReadError
from xplane_admin.audit.trail import RefusedError

LIMITS = Limits(size=1024 * 1024, values=100_000, characters=2 * 1024 * 1024, depth=50)


class ManifestError(RefusedError):
    def __init__(self, line: int, cause: str) -> None:
        message = f"Line {line}: {cause}" if line else cause
        super().__init__("invalid_manifest", message, HTTPStatus.BAD_REQUEST)
        self.line = line


@contextmanager
def refusing() -> Iterator[None]:
    """Turns the YAML reader's error into a `ManifestError`."""
    try:
        yield
    except ReadError as error:
        raise ManifestError(error.line, error.cause) from None
