"""From objects to the text that is kept in version control."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from reconcilers.resource import dumping
from reconcilers.resource.keys import Object

Override: TypeAlias = Callable[[Object], Object]


class OverrideError(Exception):
    """The user's function failed. The text is one line."""


def render(objects: Iterable[Object], labels: Mapping[str, str], override: Override | None) -> str:
    finished = []
    for obj in map(_unshared, objects):
        template = obj.get("spec", {}).get("template")
        for metadata in (part["metadata"] for part in (obj, template) if part and labels):
            # Ours win: they select the pods, and say whose a CRD is.
            metadata["labels"] = dict(sorted({**labels, **metadata.get("labels", {})}.items()))
        finished.append(_overridden(obj, override) if override else obj)
    return dumping.dump_all(finished)


def _overridden(obj: Object, override: Override) -> Object:
    which = f"{obj['kind']} {obj['metadata']['name']}"
    try:
        result = _unshared(override(obj))
    except Exception as error:
        raise OverrideError(f"the override failed on {which}: {error!r}") from error
    if not isinstance(result, dict):
        raise OverrideError(f"the override must return the object, but gave {result} for {which}")
    return result


def _unshared(obj: Object) -> Object:
    """A copy in which no part occurs twice: an edit to one would reach both, and YAML would
    write an alias."""
    copy: Object = json.loads(json.dumps(obj))
    return copy
