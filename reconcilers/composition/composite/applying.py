"""Works out which fields to write to a composite or a claim, and to composed resources."""

from typing import Any

from reconcilers.kube import managed_fields
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig

COMPOSED = "apiextensions.crossplane.io/composed/"
"""The prefix of the field manager with which a composite applies its composed resources."""
EMBEDDED = "x-kubernetes-embedded-resource"


def set_by_parent(obj: Object) -> Object:
    """The fields of `obj` that were applied by the composite that composes it."""
    managers = (entry.get("manager", "") for entry in obj["metadata"].get("managedFields") or [])
    return next((managed_fields.own_fields(obj, m) for m in managers if m.startswith(COMPOSED)), {})


def changes(obj: Any, wanted: Object, *, sparing: Any) -> Object:
    """A merge patch that gives `obj` the values in `wanted`, and removes nothing.

    Fields that are set in `sparing` are left out. Another reconciler would only set them again, and
    the two would overwrite each other for ever.
    """
    patch = {}
    for name, value in wanted.items():
        old, spared = dig(obj, name), dig(sparing, name)
        if isinstance(value, dict):
            if inner := changes(old, value, sparing=spared):
                patch[name] = inner
        elif value != old and spared is None and name != managed_fields.DIGEST:
            patch[name] = value
    return patch


def pruned(schema: Object, value: Any, *, keep_unknown: bool = False) -> Any:
    """The value without nulls, and without the fields that a CRD's schema would drop.

    An apply refuses unknown fields. A merge patch drops them silently, so every reconcile would
    find them missing and send them again.
    """
    if isinstance(value, list):
        items = schema.get("items") or {"x-kubernetes-preserve-unknown-fields": True}
        return [pruned(items, item, keep_unknown=keep_unknown) for item in value]
    if not isinstance(value, dict):
        return value
    others = schema.get("additionalProperties")
    is_open = keep_unknown or others is True or schema.get("x-kubernetes-preserve-unknown-fields")
    whole = ("apiVersion", "kind", "metadata") if schema.get(EMBEDDED) else ()
    kept = {}
    for name, each in value.items():
        part = (schema.get("properties") or {}).get(name, others)
        if each is None:
            continue
        if isinstance(part, dict) and name not in whole:
            kept[name] = pruned(part, each, keep_unknown=keep_unknown)
        elif is_open or name in whole:
            kept[name] = each
    return kept
