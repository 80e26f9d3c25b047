"""Applies the user's labels and override to generated objects, and writes the objects as YAML."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from reconcilers.resource import dumping
from reconcilers.resource.keys import Object

Override: TypeAlias = Callable[[Object], Object]


class OverrideError(Exception):
    """The user's `--override` function failed. The message is one line."""


def render(objects: Iterable[Object], labels: Mapping[str, str], override: Override | None) -> str:
    return dumping.dump_all(finish(objects, labels, override))


def finish(
    objects: Iterable[Object], labels: Mapping[str, str], override: Override | None
) -> list[Object]:
    finished = []
    for obj in map(_unshared, objects):
        template = obj.get("spec", {}).get("template")
        for metadata in (part["metadata"] for part in (obj, template) if part and labels):
            # Generated labels win, because they select the pods and mark who owns a CRD.
            metadata["labels"] = dict(sorted({**labels, **metadata.get("labels", {})}.items()))
        finished.append(_overridden(obj, override) if override else obj)
    return finished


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
    """A deep copy in which no dict or list occurs twice, so that an edit changes one place."""
    copy: Object = json.loads(json.dumps(obj))
    return copy
