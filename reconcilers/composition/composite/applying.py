"""Server-side apply that writes only when it must, and only to the object that was checked."""

from typing import Any

from reconcilers.kube import apply as server_side
from reconcilers.kube import managed_fields
from reconcilers.kube.client import Client
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.paths import dig

COMPOSED = "apiextensions.crossplane.io/composed/"
"""How the field manager of a composite's children begins."""
EMBEDDED = "x-kubernetes-embedded-resource"


def apply(
    client: Client, kind: Kind, manifest: Object, current: Object | None, manager: str
) -> Object:
    """Raises a conflict unless the object is still `current`, or is still absent."""
    return server_side.if_changed(client, kind, manifest, current, manager)


def is_applied(manifest: Object, current: Object, manager: str) -> bool:
    return managed_fields.is_applied(manifest, current, manager)


def set_by_parent(obj: Object) -> Object:
    """The fields that a composite above this object applies to it."""
    managers = (entry.get("manager", "") for entry in obj["metadata"].get("managedFields") or [])
    return next((managed_fields.own_fields(obj, m) for m in managers if m.startswith(COMPOSED)), {})


def changes(obj: Any, wanted: Object, *, sparing: Any) -> Object:
    """A merge patch that removes nothing. It spares the fields that another loop would only set
    again, or the two would take turns for ever."""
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
    """What the API server would keep of a value under a CRD's schema, and never a null.

    A merge patch loses unknown fields in silence, but an apply refuses them. And what is sent but
    never stored would seem to need sending again on every pass.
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
