"""Reads a watches file. Every error names the file, the line, the entry and the cause."""

import difflib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import structlog
from pydantic import ValidationError

from reconcilers.operators.watches import paths, variables
from reconcilers.operators.watches.entries import AnsibleEntry, HelmEntry
from reconcilers.resource import parsing, schema
from reconcilers.resource.keys import Object
from reconcilers.runtime.plugins import PluginError

log = structlog.get_logger(__name__)

_LIMITS = parsing.Limits(size=1024 * 1024, values=100_000, characters=4 * 1024 * 1024)
_SOURCES = ("chart", "role", "playbook")


class PlacedEntry(NamedTuple):
    place: str
    """Such as `watches.yaml:7: entry 2 (Website)`."""
    entry: HelmEntry | AnsibleEntry


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Turns the errors of bad input into a `PluginError` that begins with `place`."""
    try:
        yield
    except ValidationError as error:
        cause = schema.explain(error).replace("Value error, ", "").removeprefix("value: ")
        raise PluginError(f"{place}: {cause}") from None
    except (ValueError, PluginError) as error:
        raise PluginError(f"{place}: {error}") from None


def read(file: Path) -> list[HelmEntry | AnsibleEntry]:
    """The file's entries. Raises `PluginError` for a bad file."""
    return [entry for _, entry in read_placed(file)]


def read_placed(file: Path) -> list[PlacedEntry]:
    entries: list[PlacedEntry] = []
    numbers: dict[tuple[str, str], int] = {}
    for number, (line, item) in enumerate(_items(file), 1):
        place = f"{parsing.place(str(file), line)}: entry {number}"
        if not isinstance(item, dict):
            raise PluginError(f"{place}: expected a mapping with group, version and kind")
        if isinstance(kind := item.get("kind"), str) and kind.isalnum():
            place += f" ({kind[:63]})"
        with blaming(place):
            entry = _entry(item, file.absolute().parent, place)
            # All versions of a kind are the same objects, so two entries would fight over them.
            if (first := numbers.setdefault((entry.group, entry.kind), number)) != number:
                raise ValueError(f"entry {first} has this group and kind already")
        entries.append(PlacedEntry(place, entry))
    if not entries:
        raise PluginError(f"{file}: it has no entries")
    return entries


def _items(file: Path) -> Iterator[tuple[int, Any]]:
    try:
        with parsing.reading(str(file)), file.open("rb") as opened:
            text = parsing.decode(opened.read(_LIMITS.size + 1), _LIMITS)
            for line, items in parsing.documents(text, _LIMITS, dialect=variables.DIALECT):
                if not isinstance(items, list | None):
                    raise parsing.ReadError(line, "expected a list, with `- ` before each entry.")
                yield from ((getattr(item, "line", line), item) for item in items or ())
    except parsing.ReadError as error:
        raise PluginError(str(error)) from None


def _entry(item: Object, folder: Path, place: str) -> HelmEntry | AnsibleEntry:
    named = [key.lower() for key, value in item.items() if key.lower() in _SOURCES and value]
    if len(named) != 1:
        found = f", not {' and '.join(named)}" if named else ""
        raise ValueError(f"it needs one of chart, role and playbook{found}")
    if named == ["chart"]:
        fields = _known(item, HelmEntry, place)
        if isinstance(overrides := fields.get("overrideValues"), dict):
            fields["overrideValues"] = {
                name: variables.in_override(name, value) if isinstance(value, str) else value
                for name, value in _as_text(overrides).items()
            }
        return HelmEntry.model_validate(_prepared(fields, folder) | {"folder": folder})
    fields = _known(variables.in_ansible(item), AnsibleEntry, place)
    if isinstance(finalizer := fields.get("finalizer"), dict):
        fields["finalizer"] = _prepared(finalizer, folder)
    return AnsibleEntry.model_validate(_prepared(fields, folder) | {"folder": folder})


def _known(item: Object, model: type[schema.Model], place: str) -> Object:
    """The keys that the model has, in any case, as Go reads them. Operator SDK ignores the rest,
    and so does this, except for what looks like a misspelling."""
    aliases = (field.alias or name for name, field in model.model_fields.items())
    known = {alias.lower(): alias for alias in aliases if alias != "folder"}
    fields = {}
    for key, value in item.items():
        if key.lower() in known:
            fields[known[key.lower()]] = value
        elif close := difflib.get_close_matches(key.lower()[:100], known, 1, cutoff=0.8):
            raise ValueError(f"{key!r} is not a key. Did you mean {known[close[0]]}?")
        else:
            log.warning("ignoring a key of a watches file", entry=place, key=key[:100])
    return fields


def _prepared(fields: Object, folder: Path) -> Object:
    """The fields with absolute paths, and without those that are left empty."""
    fields = _given(fields)
    for key in _SOURCES:
        if name := fields.pop(key, None):
            fields[key] = paths.find(key, name, folder)
    if isinstance(fields.get("selector"), dict):
        fields["selector"] = _as_text(_given(fields["selector"]))
    return fields


def _given(fields: Object) -> Object:
    return {key: value for key, value in fields.items() if value is not None}


def _as_text(value: Any) -> Any:
    """Turns numbers and booleans into text, as Go does where it expects text."""
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_text(each) for each in value]
    if value is None:
        return ""
    return str(value) if isinstance(value, str) else json.dumps(value)
