"""Reports a managed resource's readiness, and keeps a classic one's binding phase in step."""

from reconcilers.managed.provider import Observation
from reconcilers.resource import conditions
from reconcilers.resource.phases import Phase
from reconcilers.runtime.reconciled_object import ReconciledObject


def report_readiness(managed: ReconciledObject, seen: Observation, *, bindable: bool) -> None:
    if seen.ready:
        managed.set(conditions.AVAILABLE)
        if bindable and managed.status.get("bindingPhase") not in (Phase.BOUND, Phase.RELEASED):
            managed.status["bindingPhase"] = Phase.UNBOUND
    else:
        now = conditions.CREATING if is_creating(managed) else conditions.UNAVAILABLE
        set_not_ready(managed, now.saying(seen.message))


def set_not_ready(managed: ReconciledObject, condition: conditions.Condition) -> None:
    managed.set(condition)
    if managed.status.get("bindingPhase") == Phase.UNBOUND:
        managed.status["bindingPhase"] = Phase.UNBINDABLE


def is_creating(managed: ReconciledObject) -> bool:
    ready = conditions.find({"status": managed.status}, conditions.READY)
    return ready.get("reason") == conditions.CREATING.reason
