"""Kubernetes objects from YAML or JSON, each with the place where it was written."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from reconcilers.resource import parsing
from reconcilers.resource.keys import Object
from reconcilers.resource.parsing import LIMITS, Limits, Located, ReadError
from reconcilers.resource.paths import dig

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
    source: str
    located: Located
    object: Object
    """Plain values, which share no part with any other object."""

    @property
    def line(self) -> int:
        return self.located.line

    def error(self, cause: str, path: str = "") -> ReadError:
        """An error at the line of a dotted path, or else at the object's first line."""
        return ReadError(self.located.line_of(path), cause, self.source)


def read_file(
    path: Path, limits: Limits = LIMITS, repeats: list[ReadError] | None = None
) -> list[Document]:
    """Reads a file's objects. Raises `ReadError`, which names the file, line and cause."""
    with parsing.reading(str(path)), path.open("rb") as file:
        text = parsing.decode(file.read(limits.size + 1), limits)
        return list(objects(text, str(path), limits, repeats))


def read_folder(folder: Path) -> list[Document]:
    """The objects in a folder's YAML and JSON files, less hidden files and a kustomization."""
    with parsing.reading(str(folder)):
        files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    return [
        document
        for file in files
        if file.suffix.lower() in (".yaml", ".yml", ".json") and file.stem != "kustomization"
        for document in read_file(file)
    ]


def objects(
    text: str, source: str = "", limits: Limits = LIMITS, repeats: list[ReadError] | None = None
) -> Iterator[Document]:
    """The objects in decoded text, each checked. As in kubectl, a list stands for its items."""
    with parsing.reading(source):
        for line, value in parsing.documents(text, limits, repeats):
            if value is not None:
                yield from unpacked(source, line, value)


def repeat_warnings(source: str, repeats: list[ReadError]) -> list[str]:
    return [f"{parsing.place(source, it.line)}: {it.cause} This one wins." for it in repeats]


def document(source: str, line: int, value: Any) -> Document:
    """Wraps a parsed value in a `Document`, and checks only that the value is a mapping."""
    if not isinstance(value, Located):
        hint = parsing.NO_BREAK if "\N{NO-BREAK SPACE}" in str(value) else ""
        if str(value).startswith(("//", "/*")):
            hint = " JSON takes no comments. Remove this one."
        cause = f"expected an object with apiVersion, kind and metadata.{hint}"
        raise ReadError(line, cause, source)
    return Document(source, value, orjson.loads(orjson.dumps(value)))


def unpacked(source: str, line: int, value: Any) -> Iterator[Document]:
    """The checked objects in one parsed value: itself, or the items of a list."""
    line = getattr(value, "line", line)
    if isinstance(value, list):
        for item in value:
            yield from unpacked(source, line, item)
    elif str(dig(value, "kind")).endswith("List") and "items" in value:
        yield from unpacked(source, line, value["items"] or [])
    else:
        found = document(source, line, value)
        check(found.located)
        yield found


def check(obj: Located) -> None:
    """Raises `ReadError` unless the object has a type, a name and well-formed metadata."""
    for path, (pattern, meaning) in _NAMES.items():
        value, line = dig(obj, *path.split(".")), obj.line_of(path)
        if value is None:
            raise ReadError(line, f"the object has no {path}.")
        if not isinstance(value, str) or not re.fullmatch(pattern, value):
            raise ReadError(line, f"{path} must be {meaning}.")
    _check_metadata(obj["metadata"])


def _check_metadata(metadata: Located) -> None:
    for name in ("namespace", "uid", "resourceVersion"):
        if not isinstance(metadata.get(name), str | None):
            raise ReadError(metadata.line_of(name), f"metadata.{name} must be text in quotes.")
    if metadata.get("namespace") and not NAMESPACE.fullmatch(metadata["namespace"]):
        raise ReadError(metadata.line_of("namespace"), "this is no name for a namespace.")
    for name in ("labels", "annotations"):
        if not isinstance(entries := metadata.get(name), dict | None):
            raise ReadError(metadata.line_of(name), f"metadata.{name} must be a mapping.")
        for key, value in (entries or {}).items():
            if not isinstance(value, str | None):
                cause = f"{key[:100]!r} in metadata.{name} must be text. Put it in quotes."
                raise ReadError(metadata[name].lines.get(key, metadata.line), cause)
