"""Patches a composite or a claim without overwriting the fields that another reconciler sets."""

from typing import Any

from reconcilers.kube import managed_fields
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig

MANAGER_PREFIX = "apiextensions.crossplane.io/composed/"
"""The prefix of the field manager with which a composite applies its composed resources."""


def set_by_parent(obj: Object) -> Object:
    """The fields of `obj` that were applied by the composite that composes it."""
    managers = (entry.get("manager", "") for entry in obj["metadata"].get("managedFields") or [])
    return next(
        (managed_fields.own_fields(obj, m) for m in managers if m.startswith(MANAGER_PREFIX)), {}
    )


def merge_patch(obj: Any, wanted: Object, *, sparing: Any) -> Object:
    """A merge patch that gives `obj` the values in `wanted`, and removes nothing.

    Fields that are set in `sparing` are left out. Another reconciler would only set them again, and
    the two would overwrite each other for ever.
    """
    patch = {}
    for name, value in wanted.items():
        old, spared = dig(obj, name), dig(sparing, name)
        if isinstance(value, dict):
            if inner := merge_patch(old, value, sparing=spared):
                patch[name] = inner
        elif value != old and spared is None and name != managed_fields.DIGEST:
            patch[name] = value
    return patch
