"""Drops the fields that a schema lacks, as the API server does."""

from typing import Any

from reconcilers.resource.keys import Object

EMBEDDED = "x-kubernetes-embedded-resource"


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
