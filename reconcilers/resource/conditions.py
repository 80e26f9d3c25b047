"""Crossplane's conditions."""

from typing import NamedTuple

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig

READY = "Ready"
SYNCED = "Synced"
UP_TO_DATE = "UpToDate"

MAX_MESSAGE = 2000


class Condition(NamedTuple):
    type: str
    status: bool | None
    """None is Unknown."""
    reason: str
    message: str = ""

    def saying(self, message: str) -> "Condition":
        return self._replace(message=message)


AVAILABLE = Condition(READY, True, "Available")
UNAVAILABLE = Condition(READY, False, "Unavailable")
REFUSED = Condition(READY, False, "Refused")
CREATING = Condition(READY, False, "Creating")
DELETING = Condition(READY, False, "Deleting")
RECONCILE_SUCCESS = Condition(SYNCED, True, "ReconcileSuccess")
RECONCILE_ERROR = Condition(SYNCED, False, "ReconcileError")
RECONCILE_PAUSED = Condition(SYNCED, False, "ReconcilePaused")
# Ready is False with the same reason as each of these two.
EXTERNAL_MISSING = Condition(SYNCED, False, "ExternalResourceMissing")
NOTHING_TO_ADOPT = Condition(SYNCED, False, "NothingToAdopt")
OBSERVE_MATCHED = Condition(UP_TO_DATE, True, "ObserveMatched")
UPDATE_REQUESTED = Condition(UP_TO_DATE, False, "UpdateRequested")
UPDATE_RESTRICTED = Condition(UP_TO_DATE, False, "UpdateRestricted")
UPDATE_FAILED = Condition(UP_TO_DATE, False, "UpdateFailed")
NO_EFFECT = Condition(UP_TO_DATE, False, "ChangeHasNoEffect")
IN_USE = Condition("Terminating", True, "InUse")


def find(obj: Object, type: str) -> Object:
    """The object's condition of that type, or an empty dict."""
    listed = dig(obj, "status", "conditions")
    # Any kind can be composed, so the conditions may have any shape.
    entries = listed if isinstance(listed, list) else []
    return next((entry for entry in entries if dig(entry, "type") == type), {})


def is_true(obj: Object, type: str) -> bool:
    return find(obj, type).get("status") == "True"


def put(
    status: Object, condition: Condition, generation: int | None, *, like_kubernetes: bool = False
) -> None:
    """Sets a condition. Setting it again unchanged keeps its time, and so causes no write.

    As in Crossplane, any change to the condition moves `lastTransitionTime`. With
    `like_kubernetes`, only a change of its `status` does, and empty fields are left out.
    """
    entry: Object = {
        "type": condition.type,
        "status": "Unknown" if condition.status is None else str(bool(condition.status)),
        "reason": condition.reason,
        "observedGeneration": generation,
    }
    if condition.message:
        # An error can quote bytes that are not text, and JSON cannot carry those.
        entry["message"] = condition.message[:MAX_MESSAGE].encode(errors="replace").decode()
    by_type = {old["type"]: old for old in status.get("conditions") or []}
    old = {"observedGeneration": generation, **by_type.get(condition.type, {})}
    since = old.pop("lastTransitionTime", None)
    if like_kubernetes:
        entry = {field: value for field, value in entry.items() if value}
    elif old == entry:
        return
    kept = like_kubernetes and old.get("status") == entry["status"] and since
    by_type[condition.type] = {**entry, "lastTransitionTime": kept or meta.timestamp()}
    status["conditions"] = list(by_type.values())


def remove(status: Object, type: str) -> None:
    if listed := status.get("conditions"):
        status["conditions"] = [entry for entry in listed if entry["type"] != type]
