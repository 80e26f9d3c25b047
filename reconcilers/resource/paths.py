"""Reading and writing nested fields."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import EllipsisType
from typing import Any, Self, TypeAlias

MAX_INDEX = 1024
MAX_SEGMENTS = 100

Segment: TypeAlias = str | int | EllipsisType
"""A key, an index, or `...` for every element."""

_NAME = r"[^.\[\]]+"
_SEGMENT = re.compile(
    rf"""(?:\A|(?!\A)\.)(?P<name>{_NAME})"""
    r"""|\[(?:"(?P<double>[^"]+)"|'(?P<single>[^']+)'|(?P<bare>[^\[\]"']+))\]"""
)
_REQUIRED: Any = object()


def dig(obj: Any, *fields: str) -> Any:
    """The value under `fields`, or None if any of them is missing."""
    for field in fields:
        if not isinstance(obj, dict):
            return None
        obj = obj.get(field)
    return obj


class FieldPathError(ValueError):
    """A path is malformed, or does not fit the object. The text never holds a field's value."""


class MissingFieldError(FieldPathError):
    """The object has nothing at that path."""


@dataclass(frozen=True)
class FieldPath:
    """A path in Crossplane's syntax: `spec.ports[0].name`, `metadata.labels["a.b/c"]`.

    Quotes are optional, but make `"0"` or `"*"` a key like any other.
    """

    segments: tuple[Segment, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        segments: list[Segment] = []
        at = 0
        while at < len(text) or not segments:
            found = _SEGMENT.match(text, at)
            if not found:
                raise FieldPathError(f"{text!r} is not a field path: see character {at + 1}")
            if len(segments) == MAX_SEGMENTS:
                raise FieldPathError(f"a field path can have at most {MAX_SEGMENTS} parts")
            segments.append(_segment(found))
            at = found.end()
        return cls(tuple(segments))

    def __str__(self) -> str:
        return "".join(map(_spelling, self.segments)).removeprefix(".")

    def get(self, obj: Any, default: Any = _REQUIRED) -> Any:
        """The value, which may be null. With no `default`, a missing one is an error."""
        if ... in self.segments:
            raise FieldPathError(f"cannot read {self}: [*] stands for more than one field")
        for depth, segment in enumerate(self.segments):
            if obj is None or not self._holds(obj, depth):
                if default is _REQUIRED:
                    raise MissingFieldError(f"there is no {self._until(depth + 1)}")
                return default
            obj = obj[segment]
        return obj

    def set(self, obj: Any, value: Any) -> None:
        """Puts a copy of `value` at each place that `expand` finds, making missing parents."""
        places = self.expand(obj) if ... in self.segments else [self]
        if not places:
            raise MissingFieldError(f"cannot write {self}: [*] matches nothing")
        for place in places:
            place._write(obj, copy.deepcopy(value))

    def expand(self, obj: Any) -> list["FieldPath"]:
        """One path for each existing element, of a list or a map, that a `[*]` stands for."""
        return list(self._expand(obj))

    def _expand(self, obj: Any) -> Iterator["FieldPath"]:
        if ... not in self.segments:
            yield self
            return
        depth = self.segments.index(...)
        parent = self._until(depth).get(obj, None)
        if not isinstance(parent, dict | list | None):
            raise FieldPathError(f"{self._until(depth)} is not a list or a map")
        for each in range(len(parent)) if isinstance(parent, list) else parent or ():
            segments = (*self.segments[:depth], each, *self.segments[depth + 1 :])
            yield from FieldPath(segments)._expand(obj)

    def _write(self, obj: Any, value: Any) -> None:
        if any(isinstance(segment, int) and segment > MAX_INDEX for segment in self.segments):
            raise FieldPathError(f"cannot write {self}: an index can be at most {MAX_INDEX}")
        for depth, segment in enumerate(self.segments):
            exists = self._holds(obj, depth)
            if isinstance(segment, int):
                obj.extend([None] * (segment + 1 - len(obj)))
            if depth + 1 == len(self.segments):
                obj[segment] = value
            elif not exists or obj[segment] is None:
                obj[segment] = [] if isinstance(self.segments[depth + 1], int) else {}
            obj = obj[segment]

    def _holds(self, parent: Any, depth: int) -> bool:
        segment = self.segments[depth]
        shape, noun = (list, "list") if isinstance(segment, int) else (dict, "map")
        if not isinstance(parent, shape):
            raise FieldPathError(f"{str(self._until(depth)) or 'the object'} is not a {noun}")
        return segment < len(parent) if isinstance(segment, int) else segment in parent

    def _until(self, depth: int) -> "FieldPath":
        return FieldPath(self.segments[:depth])


def _segment(found: re.Match[str]) -> Segment:
    bare = found["bare"] or ""
    if bare == "*":
        return ...
    if re.fullmatch(r"[0-9]{1,10}", bare):
        return int(bare)
    return found["name"] or found["double"] or found["single"] or bare


def _spelling(segment: Segment) -> str:
    if not isinstance(segment, str):
        return "[*]" if segment is ... else f"[{segment}]"
    if re.fullmatch(_NAME, segment):
        return f".{segment}"
    return f"['{segment}']" if '"' in segment else f'["{segment}"]'
