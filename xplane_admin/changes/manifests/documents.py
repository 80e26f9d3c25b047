"""Parses a user's manifest into documents, within the console's limits."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from reconcilers.resource import manifests, parsing
from reconcilers.resource.keys import Object
from xplane_admin.audit.trail import RequestRefusedError

LIMITS = parsing.Limits(size=1024 * 1024, values=100_000, characters=2 * 1024 * 1024, depth=50)
MAX_BYTES = LIMITS.size
MAX_DOCUMENTS = 100


class ManifestError(RequestRefusedError):
    def __init__(self, line: int, cause: str) -> None:
        message = f"Line {line}: {cause}" if line else cause
        super().__init__("invalid_manifest", message, HTTPStatus.BAD_REQUEST)
        self.line = line


class ManifestDocument(NamedTuple):
    line: int
    object: Object
    """Has an apiVersion, a kind and a name, and shares no nested value with another document."""


def read(manifest: str | bytes | Object) -> list[ManifestDocument]:
    """Parses a manifest. Raises `RequestRefusedError`, with the line and the cause."""
    found: list[ManifestDocument] = []
    with _translate_read_errors():
        for document in manifests.objects(decode(manifest), limits=LIMITS):
            found.append(ManifestDocument(document.line, document.object))
            if len(found) > MAX_DOCUMENTS:
                raise ManifestError(document.line, f"there are more than {MAX_DOCUMENTS} objects.")
    if not found:
        raise ManifestError(0, "The manifest holds no object.")
    return found


def read_value(text: str) -> Any:
    """Parses one YAML value of any type, as for a form's field. None if the text is empty."""
    with _translate_read_errors():
        values = list(parsing.documents(decode(text), LIMITS))
    if len(values) > 1:
        raise ManifestError(values[1][0], "expected one value, and here is a second.")
    return orjson.loads(orjson.dumps(values[0][1])) if values else None


def decode(manifest: str | bytes | Object) -> str:
    if isinstance(manifest, dict):
        manifest = json.dumps(manifest)
    data = manifest.encode(errors="surrogatepass") if isinstance(manifest, str) else manifest
    if len(data) > MAX_BYTES:
        message = f"A manifest may have {MAX_BYTES:,} bytes at most."
        raise RequestRefusedError("too_large", message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    with _translate_read_errors():
        return parsing.decode(data, LIMITS)


@contextmanager
def _translate_read_errors() -> Iterator[None]:
    """Turns the YAML reader's error into a `ManifestError`."""
    try:
        yield
    except parsing.ReadError as error:
        raise ManifestError(error.line, error.cause) from None
