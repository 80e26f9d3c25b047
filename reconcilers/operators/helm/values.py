"""The values of a release: the spec, with the entry's `overrideValues` over it."""

import copy
import re
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from reconcilers.resource import differences, merging
from reconcilers.resource.keys import Object

MAX_INDEX = 1000

_SET_MAX_DEPTH, _SET_MAX_INDEX = 30, 65536

_PART = re.compile(r"((?:\\.|[^\\.\[\]])+)((?:\[\d+\])*)")
_PATH = re.compile(rf"{_PART.pattern}(\.{_PART.pattern})*")
# Helm reads JSON as YAML, which refuses these characters or takes them for line breaks.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def nested(overrides: Mapping[str, str]) -> Object:
    """Turns paths such as `a.b[0].c` into nested values. Raises ValueError for a bad path."""
    values: Object = {}
    for path, text in sorted(overrides.items()):
        if not _PATH.fullmatch(path):
            raise ValueError(f"{path!r} is not a path such as image.tag or hosts[0].name")
        steps: list[str | int] = []
        for name, indexes in _PART.findall(path):
            steps += [re.sub(r"\\(.)", r"\1", name), *map(int, re.findall(r"\d+", indexes))]
        values = _with(values, steps, _value(text), path)
    return values


def merged(spec: Object, overrides: Object) -> Object:
    return merging.merge(copy.deepcopy(spec), copy.deepcopy(overrides))


def encode(values: Object) -> bytes:
    text = orjson.dumps(values, option=orjson.OPT_SORT_KEYS).decode()
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def integer_options(values: Object) -> Iterator[str]:
    """A `--set` option for each integer, so that templates get it as Operator SDK gives it.

    Helm reads every number in a values file as a float, which prints as `1e+06` and does not equal
    `1`. Only `--set` makes an integer. A number that `--set` cannot reach stays a float.
    """
    for path, value in differences.leaves(values):
        if type(value) is int and abs(value) < 2**63 and _can_set(path):
            steps = (
                f"[{step}]" if isinstance(step, int) else "." + re.sub(r"\W", r"\\\g<0>", step)
                for step in path
            )
            yield f"--set={''.join(steps)[1:]}={value}"


def _can_set(path: differences.Path) -> bool:
    return len(path) <= _SET_MAX_DEPTH and all(
        step <= _SET_MAX_INDEX if isinstance(step, int) else step and "\0" not in step
        for step in path
    )


def _value(text: str) -> str | list[str]:
    """As for `helm --set-string`, `{a,b}` is a list and a backslash keeps a comma."""
    if text.startswith("{") and text.endswith("}"):
        return [item.replace("\\,", ",") for item in re.split(r"(?<!\\),", text[1:-1])]
    return text.replace("\\,", ",")


def _with(node: Any, steps: list[str | int], value: Any, path: str) -> Any:
    if not steps and node is None:
        return value
    if not steps or not isinstance(node, (dict if isinstance(steps[0], str) else list) | None):
        raise ValueError(f"{path!r} conflicts with another path")
    step, *rest = steps
    if isinstance(step, str):
        fields = dict(node or {})
        return fields | {step: _with(fields.get(step), rest, value, path)}
    if step > MAX_INDEX:
        raise ValueError(f"{path!r} has an index over {MAX_INDEX}")
    items = list(node or [])
    items += [None] * (step + 1 - len(items))
    items[step] = _with(items[step], rest, value, path)
    return items
