"""Reading `metadata.managedFields`, to know without asking whether an apply would change anything.

Comparing values cannot tell, because the server adds defaults and rewrites quantities. But a writer
that changes or removes a field takes that field away from its manager. So nothing has drifted if
the manifest is the last one applied and its manager still holds all of its fields.
"""

import base64
import copy
from typing import Any

import orjson

from reconcilers.resource import meta, names
from reconcilers.resource.keys import SECRET, Object

DIGEST = "xplane-admin.dev/applied"


def _as_authored(obj: Object) -> Object:
    """The object without the metadata that the server or an earlier apply added. In a manifest that
    was read from the cluster, that metadata would change the digest with every apply."""
    metadata = {k: v for k, v in obj["metadata"].items() if k not in meta.SET_BY_THE_SERVER}
    metadata["annotations"] = {k: v for k, v in meta.annotations(obj).items() if k != DIGEST}
    return obj | {"metadata": metadata}


def without_reported_status(obj: Object) -> Object:
    """Leaves out a status that was written through the subresource, which an apply ignores."""
    writers = obj["metadata"].get("managedFields") or []
    is_reported = any(entry.get("subresource") == "status" for entry in writers)
    return {field: value for field, value in obj.items() if not (is_reported and field == "status")}


def is_copy(manifest: Object, current: Object) -> bool:
    """Whether the manifest is `current` itself, as read from the cluster and left unchanged."""
    return _as_authored(manifest) == _as_authored(without_reported_status(current))


def stamped(manifest: Object) -> Object:
    """The manifest without server-set metadata, and annotated with a digest of its content."""
    hashed = manifest = _as_authored(manifest)
    if SECRET.matches(manifest):
        # The server moves stringData into data, where we would hold no field.
        text = manifest.get("stringData") or {}
        data = {key: base64.b64encode(value.encode()).decode() for key, value in text.items()}
        manifest = {field: value for field, value in manifest.items() if field != "stringData"}
        manifest["data"] = (manifest.get("data") or {}) | data
        # More people can read metadata than values, and a hash would let them test guesses.
        hashed = manifest | {"data": sorted(manifest["data"])}
    digest = names.digest(orjson.dumps(hashed, option=orjson.OPT_SORT_KEYS).decode(), length=20)
    annotations = meta.annotations(manifest) | {DIGEST: digest}
    return manifest | {"metadata": manifest["metadata"] | {"annotations": annotations}}


def is_applied(manifest: Object, current: Object, manager: str) -> bool:
    """Whether applying the manifest as `manager` would leave `current` as it is."""
    manifest = stamped(manifest)
    if meta.annotations(current).get(DIGEST) != meta.annotations(manifest)[DIGEST]:
        return False
    if SECRET.matches(manifest) and manifest["data"].items() - (current.get("data") or {}).items():
        return False
    body = {k: v for k, v in manifest.items() if k not in ("apiVersion", "kind", "status")}
    body["metadata"] = {k: v for k, v in body["metadata"].items() if k not in ("name", "namespace")}
    held = _held(current, manager, "")
    return bool(held) and _holds(held, body)


def own_status(obj: Object, manager: str) -> Object:
    """The part of the status that this manager applied, and would remove by leaving it out."""
    held = _held(obj, manager, "status").get("f:status")
    status: Object = _extract(held, obj.get("status") or {}) if held else {}
    return status


def own_fields(obj: Object, manager: str) -> Object:
    """The fields outside the status that this manager applied."""
    held = _held(obj, manager, "")
    return copy.deepcopy(_extract(held, obj)) if held else {}


def shares_conditions(obj: Object) -> bool:
    """Whether the conditions are one atomic list, which an apply replaces for all its writers."""
    return any(
        entry.get("fieldsV1", {}).get("f:status", {}).get("f:conditions") == {}
        for entry in obj["metadata"].get("managedFields") or []
    )


def _held(obj: Object, manager: str, subresource: str) -> Object:
    for entry in obj["metadata"].get("managedFields") or []:
        who = entry.get("manager"), entry.get("operation"), entry.get("subresource", "")
        if who == (manager, "Apply", subresource):
            return entry.get("fieldsV1") or {}
    return {}


def _holds(held: Object | None, value: Any) -> bool:
    if held is None:
        return value in (None, {}, [])
    if not held:  # a leaf, or held whole
        return True
    if isinstance(value, dict):
        return all(_holds(held.get(f"f:{name}"), child) for name, child in value.items())
    return all(_holds(_entry(held, item), item) for item in value or [])


def _extract(held: Object, value: Any) -> Any:
    if held and isinstance(value, dict):
        return {k: _extract(held[f"f:{k}"], v) for k, v in value.items() if f"f:{k}" in held}
    if held and isinstance(value, list):
        entries = ((_entry(held, item), item) for item in value)
        return [_extract(entry, item) for entry, item in entries if entry is not None]
    return value


def _entry(held: Object, item: Any) -> Object | None:
    """The managedFields entry of a list item, found by the item's value or its key fields."""
    for name, entry in held.items():
        if name.startswith("v:") and orjson.loads(name[2:]) == item:
            return dict(entry)
        # A key field that the item leaves out, such as a port's protocol, was defaulted.
        if name.startswith("k:") and all(
            item.get(field, value) == value for field, value in orjson.loads(name[2:]).items()
        ):
            return dict(entry)
    return None
