"""`forProvider`, `initProvider`, and how values move between them and the external resource."""

import copy
from typing import Any

from reconcilers.resource.keys import Object


def add_to_spec(spec: Object, parameters: Object) -> Object:
    """Adds `forProvider` to a spec's schema. It is required only if some parameter is."""
    spec["properties"]["forProvider"] = parameters
    if parameters.get("required"):
        spec["required"] = [*spec.get("required", []), "forProvider"]
    else:
        parameters["default"] = {}
    return spec


def initial_schema(parameters: Object, *, may_be_unset: bool = False) -> Object:
    """The schema of `initProvider`: the parameters that `forProvider` can leave unset.

    A required or defaulted parameter is left out, because its value in `forProvider` always wins.
    """
    properties = {}
    for name, field in parameters["properties"].items():
        is_given = "default" in field or (
            name in parameters.get("required", ()) and not may_be_unset
        )
        if "properties" in field:
            inner = initial_schema(field, may_be_unset=not is_given)
            if inner["properties"]:
                properties[name] = inner
        elif not is_given or may_be_unset:
            properties[name] = {k: copy.deepcopy(v) for k, v in field.items() if k != "default"}
    described = {k: v for k, v in parameters.items() if k == "description"}
    return {"type": "object", "properties": properties, **described}


def at_creation(spec: Object) -> Object:
    """`forProvider`, with its gaps filled from `initProvider`."""
    filled: Object = _overlay(spec.get("initProvider") or {}, spec.get("forProvider") or {})
    return filled


def _overlay(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {name: _overlay(under.get(name), value) for name, value in over.items()}
    return over


def to_late_initialize(given: Object, initial: Object, observed: Object) -> Object:
    """The values to late-initialize: the parts of `observed` that the user did not set.

    False, 0 and "" count as set. A field in `initProvider` is skipped, as it is meant to drift.
    """
    missing = {}
    for name, value in observed.items():
        if given.get(name) is None:
            if name not in initial:
                missing[name] = value
        elif isinstance(value, dict):
            inner = to_late_initialize(given[name], initial.get(name, {}), value)
            missing |= {name: inner} if inner else {}
    return missing


def merge_patch(before: Object, after: Object) -> Object:
    """The JSON merge patch that turns `before` into `after`."""
    patch: Object = dict.fromkeys(before.keys() - after.keys())
    for name, value in after.items():
        if value != (old := before.get(name)):
            both_objects = isinstance(old, dict) and isinstance(value, dict)
            patch[name] = merge_patch(before[name], value) if both_objects else value
    return patch
