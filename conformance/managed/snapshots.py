"""Flattens what one reconcile did and left into named fields, which the two sides must agree on.

A field that is absent is None. `Synced.message` is a detail of the field `Synced`.
"""

from datetime import UTC, datetime

from conformance.managed.sides import CREATION_GRACE
from reconcilers.managed import secrets
from reconcilers.resource import meta

STAMPS = (meta.CREATE_PENDING, meta.CREATE_SUCCEEDED, meta.CREATE_FAILED)


def of_result(result):
    """The fields of a provider's answer to a request to reconcile. A killed provider has none."""
    if result is None:
        return {"result": "killed"}
    fields = {"result": "retry" if result["retry"] else "poll" if result["after"] else "done"}
    fields |= {"result.seconds": result["after"], "error": result.get("error")}
    for type, reason, message in result["events"]:
        fields.setdefault(f"event {reason}", []).append(type)
        fields[f"event {reason}.message"] = message
    return fields


def of_object(obj):
    if obj is None:
        return {}
    status = dict(obj.get("status") or {})
    fields = {
        "exists": True,
        "is deleting": meta.is_deleting(obj),
        "generation": obj["metadata"]["generation"],
        "labels": meta.labels(obj),
        "finalizers": meta.finalizers(obj),
        "spec": obj["spec"],
        "create is unfinished": meta.is_create_unfinished(obj),
    }
    for name, value in meta.annotations(obj).items():
        fields[f"annotation {name}"] = _age(value) if name in STAMPS else value
    for condition in status.pop("conditions", []):
        type = condition["type"]
        fields[type] = f"{condition['status']} {condition['reason']}"
        fields[f"{type}.message"] = condition.get("message")
        fields[f"{type}.observedGeneration"] = condition.get("observedGeneration")
    # Go writes an empty struct, and leaves out a zero.
    return fields | {f"status {name}": value for name, value in status.items() if value}


def of_secret(secret, owner_uid):
    if secret is None:
        return {}
    return {
        "secret": [secret["type"], secrets.decode(secret), _owners(secret, owner_uid)],
        "secret.labels": meta.labels(secret),
        "secret.annotations": meta.annotations(secret),
    }


def of_usage(usage, owner_uid):
    if usage is None:
        return {}
    resource = usage["resourceRef"]
    return {
        "usage": [usage["providerConfigRef"], resource["kind"], resource["name"]],
        "usage.labels": meta.labels(usage),
        "usage.owners": _owners(usage, owner_uid),
        "usage.finalizers": meta.finalizers(usage),
    }


def differing(go, ours):
    """The names of the fields that differ, without the details of a field that differs itself."""
    names = {name for name in go.keys() | ours.keys() if go.get(name) != ours.get(name)}
    return sorted(name for name in names if name.rpartition(".")[0] not in names)


def _age(stamp):
    seconds = (datetime.now(UTC) - meta.parse_time(stamp)).total_seconds()
    return "recent" if seconds < CREATION_GRACE else "old"


def _owners(obj, owner_uid):
    return [
        owner | {"uid": owner["uid"] == owner_uid, "apiVersion": None}
        for owner in obj["metadata"].get("ownerReferences", [])
    ]
