"""Changing a status so that saying the same again changes nothing."""

from pydantic_core import to_jsonable_python

from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Object
from reconcilers.resource.schema import Model

DESCENDANTS = "descendants"
HANDLED = "lastHandledReconcileAt"
OBSERVED = "observedGeneration"


def merge(status: Object, fields: Model | Object) -> None:
    if isinstance(fields, Model):
        fields = dict.fromkeys(fields.model_dump(by_alias=True)) | schema.dump(fields)
    # As the cluster will return them: a tuple would never equal the list that comes back.
    for name, value in to_jsonable_python(fields, by_alias=True, exclude_none=True).items():
        if value is None:
            status.pop(name, None)
        else:
            status[name] = value


def put(status: Object, condition: Condition, generation: int | None) -> None:
    """Unlike Crossplane's, these conditions keep their time for as long as their truth."""
    truth = "Unknown" if condition.status is None else str(bool(condition.status))
    by_type = {old["type"]: old for old in status.get("conditions") or []}
    old = by_type.get(condition.type, {})
    since = old.get("lastTransitionTime") if old.get("status") == truth else None
    entry = {
        "type": condition.type,
        "status": truth,
        "reason": condition.reason,
        "message": condition.message[: conditions.MAX_MESSAGE].encode(errors="replace").decode(),
        "lastTransitionTime": since or meta.timestamp(),
        OBSERVED: generation,
    }
    by_type[condition.type] = {field: value for field, value in entry.items() if value}
    status["conditions"] = list(by_type.values())


def new_request(obj: Object) -> str | None:
    """The token of a request to reconcile that has not been answered."""
    token = meta.annotations(obj).get(meta.RECONCILE_REQUESTED)
    return token if token and token != (obj.get("status") or {}).get(HANDLED) else None
