"""The variables that a playbook gets from its object and from its entry."""

import re
from collections.abc import Mapping
from typing import Any

from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.resource.keys import Key, Object

_RESERVED = re.compile("_*ansible_")
_ACRONYMS = ("HTTP", "URL", "IP")
_TWO_NUMBERS = re.compile("([a-zA-Z])([0-9]+)([a-zA-Z][0-9]+)")
_WORD_BREAK = re.compile("[ -]|(?<=[^ _-])(?=[A-Z][a-z])|(?<=[^ _-][a-z])(?=[A-Z])")


def of_object(entry: AnsibleEntry, obj: Object, given: Mapping[str, Any]) -> dict[str, Any]:
    """The variables that come from the object, without any that the entry has `given`."""
    key, spec = Key.of(obj), _spec(obj)
    whole = re.sub("[.-]", "_", f"_{entry.group}_{entry.kind.lower()}")
    # `ansible_python_interpreter` and its like would let a spec choose what the worker runs.
    found = {k: v for k, v in _fields(entry, obj).items() if not _RESERVED.match(k)} | {
        "ansible_operator_meta": {"name": key.name, "namespace": key.namespace},
        whole: obj | {"spec": spec},
        f"{whole}_spec": spec,
    }
    return {name: value for name, value in found.items() if name not in given}


def reserved(entry: AnsibleEntry, obj: Object) -> list[str]:
    """The spec's fields that `of_object` leaves out because they would configure Ansible."""
    return sorted(filter(_RESERVED.match, _fields(entry, obj)))


def snake_case(key: str) -> str:
    """Spells a key as Operator SDK does. Existing roles depend on its oddities: `Size` is
    `_size`, and only the first `IP` in a key is a word of its own."""
    text = _TWO_NUMBERS.sub(r"\1 \2 \3", key).strip(" ")
    is_capitalised = "A" <= text[:1] <= "Z"
    for acronym in _ACRONYMS:
        if found := re.search(f"{acronym}s?", text):
            before, after = text[: found.start()], text[found.end() :]
            words = [before, found[0].upper(), after] if before else [found[0].upper(), after]
            text = "_".join(words) if after else f"{before}_{found[0].upper()}"
    text = _WORD_BREAK.sub("_", text).lower()
    return f"_{text}" if is_capitalised and text.split("_")[0].upper() not in _ACRONYMS else text


def _spec(obj: Object) -> Object:
    spec = obj.get("spec")
    return spec if isinstance(spec, dict) else {}


def _fields(entry: AnsibleEntry, obj: Object) -> Object:
    fields: Object = _with_snake_case(_spec(obj)) if entry.snake_case_parameters else _spec(obj)
    return fields


def _with_snake_case(value: Any) -> Any:
    if isinstance(value, dict):
        return {snake_case(key): _with_snake_case(each) for key, each in value.items()}
    return [_with_snake_case(each) for each in value] if isinstance(value, list) else value
