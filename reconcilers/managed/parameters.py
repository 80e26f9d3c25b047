"""`forProvider`, `initProvider`, and how values move between them and the external resource."""

import copy
from typing import Any

from reconcilers.resource.keys import Object


def put(spec: Object, parameters: Object) -> Object:
    """A spec's schema with `forProvider`, which can be left out if every parameter can."""
    spec["properties"]["forProvider"] = parameters
    if parameters.get("required"):
        spec["required"] = [*spec.get("required", []), "forProvider"]
    else:
        parameters["default"] = {}
    return spec


def initial_schema(parameters: Object, *, may_be_unset: bool = False) -> Object:
    """The parameters that `forProvider` can leave unset. For any other, it would always win."""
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
    filled: Object = _over(spec.get("initProvider") or {}, spec.get("forProvider") or {})
    return filled


def _over(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {name: _over(under.get(name), value) for name, value in over.items()}
    return over


def late(given: Object, initial: Object, observed: Object) -> Object:
    """The parts of `observed` that the user did not set. False, 0 and "" count as set.

    What is in `initProvider` is meant to be free to change, so it is not pinned either.
    """
    missing = {}
    for name, value in observed.items():
        if given.get(name) is None:
            if name not in initial:
                missing[name] = value
        elif isinstance(value, dict) and (inner := late(given[name], initial.get(name, {}), value)):
            missing[name] = inner
    return missing


def difference(before: Object, after: Object) -> Object:
    """The JSON merge patch from one to the other."""
    patch: Object = dict.fromkeys(before.keys() - after.keys())
    for name, value in after.items():
        if value != (old := before.get(name)):
            both_objects = isinstance(old, dict) and isinstance(value, dict)
            patch[name] = difference(before[name], value) if both_objects else value
    return patch
