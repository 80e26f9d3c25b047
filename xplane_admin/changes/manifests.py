"""Reading manifests as people save them, and writing one that reads back the same."""

import json
import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson
import yaml

from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.audit.trail import RefusedError
from xplane_admin.changes import parsing, scalars
from xplane_admin.changes.parsing import ManifestError

MAX_BYTES = 1024 * 1024
MAX_DOCUMENTS = 100

_NAMES = {
    "apiVersion": (
        r"(?:[a-z0-9.-]{1,253}/)?[a-z0-9-]{1,63}",
        "a group and version, such as example.org/v1",
    ),
    "kind": (r"[A-Za-z][A-Za-z0-9-]{0,62}", "one word of ASCII letters and digits"),
    "metadata.name": (
        r"(?!\.\.?$)[^/%\s\x00-\x1f]{1,253}",
        "text with no space, control character, / or %",
    ),
}
NAMESPACE = re.compile(r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?")


class Document(NamedTuple):
    line: int
    object: Object
    """It has an apiVersion, a kind and a name, and shares no part with any other."""


def read(manifest: str | bytes | Object) -> list[Document]:
    """Raises `RefusedError`, whose text has the line and the cause."""
    found: list[Document] = []
    for line, value in parsing.documents(decode(manifest)):
        for document in _unpacked(line, value) if value is not None else ():
            found.append(document)
            if len(found) > MAX_DOCUMENTS:
                raise ManifestError(document.line, f"there are more than {MAX_DOCUMENTS} objects.")
    if not found:
        raise ManifestError(0, "The manifest holds no object.")
    return found


def read_value(text: str) -> Any:
    """One value of any type, as for a single field. None if the text is empty."""
    values = list(parsing.documents(decode(text)))
    if len(values) > 1:
        raise ManifestError(values[1][0], "expected one value, and here is a second.")
    return orjson.loads(orjson.dumps(values[0][1])) if values else None


def dump(obj: Any) -> str:
    return yaml.dump(obj, Dumper=_Dumper, allow_unicode=True, width=1 << 30)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "|" if "\n" in data else None if scalars.resolve(data) == data else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)


def decode(manifest: str | bytes | Object) -> str:
    if isinstance(manifest, dict):
        manifest = json.dumps(manifest)
    data = manifest.encode(errors="surrogatepass") if isinstance(manifest, str) else manifest
    if len(data) > MAX_BYTES:
        message = f"A manifest may have {MAX_BYTES:,} bytes at most."
        raise RefusedError("too_large", message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ManifestError(line, "this is not UTF-8. Save the file as UTF-8.") from None


def _unpacked(line: int, value: Any) -> Iterator[Document]:
    line = getattr(value, "line", line)
    kind = fields.text(value, "kind")
    if isinstance(value, list):
        for item in value:
            yield from _unpacked(line, item)
    elif not isinstance(value, parsing.Located):
        hint = parsing.NO_BREAK if "\N{NO-BREAK SPACE}" in str(value) else ""
        if str(value).startswith(("//", "/*")):
            hint = " JSON takes no comments. Remove this one."
        raise ManifestError(line, f"expected an object with apiVersion, kind and metadata.{hint}")
    elif kind.endswith("List") and "items" in value:
        yield from _unpacked(line, value["items"] or [])
    else:
        _check(value)
        yield Document(line, orjson.loads(orjson.dumps(value)))


def _check(obj: parsing.Located) -> None:
    for path, (pattern, meaning) in _NAMES.items():
        value, line = fields.dig(obj, path), obj.line_of(path)
        if value is None:
            raise ManifestError(line, f"the object has no {path}.")
        if not isinstance(value, str) or not re.fullmatch(pattern, value):
            raise ManifestError(line, f"{path} must be {meaning}.")
    _check_metadata(obj["metadata"])


def _check_metadata(metadata: parsing.Located) -> None:
    for name in ("namespace", "uid", "resourceVersion"):
        if not isinstance(metadata.get(name), str | None):
            raise ManifestError(metadata.line_of(name), f"metadata.{name} must be text in quotes.")
    if metadata.get("namespace") and not NAMESPACE.fullmatch(metadata["namespace"]):
        raise ManifestError(metadata.line_of("namespace"), "this is no name for a namespace.")
    for name in ("labels", "annotations"):
        if not isinstance(entries := metadata.get(name), dict | None):
            raise ManifestError(metadata.line_of(name), f"metadata.{name} must be a mapping.")
        for key, value in (entries or {}).items():
            if not isinstance(value, str | None):
                cause = f"{key[:100]!r} in metadata.{name} must be text. Put it in quotes."
                raise ManifestError(metadata[name].lines.get(key, metadata.line), cause)
