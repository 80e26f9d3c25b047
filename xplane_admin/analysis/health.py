"""An object's own health, and the condition that decides it."""

from typing import NamedTuple

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.conditions import Condition, Conditions
from xplane_admin.analysis.kinds import KindInfo
from xplane_admin.analysis.terms import Health, Role

_RECONCILED = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)
_MUST_REPORT = (*_RECONCILED, Role.PACKAGE, Role.DEFINITION, Role.USAGE)

# On Crossplane's own kinds, each of these that is present must be True.
_VITAL = (
    "Installed",
    "Healthy",
    "RevisionHealthy",
    "RuntimeHealthy",
    "Verified",
    "Established",
    "Offered",
    "ValidPipeline",
    "Resolved",
    "Succeeded",
    "Scheduling",
    "Watching",
    "Ready",
    "Synced",
)
_UNDER_WAY = ("Creating", "PendingManagedResource", "PipelineRunning", "UnpackingPackage")
_SWITCHED_OFF = ("InactiveManagedResource", "InactivePackageRevision")
_PAUSED = ("ReconcilePaused", "SchedulePaused", "WatchPaused")


class State(NamedTuple):
    health: Health
    evidence: Condition | None = None


def assess(obj: Object, info: KindInfo, conditions: Conditions) -> State:
    if meta.is_deleting(obj):
        return State(Health.DELETING, _fault(conditions))
    if is_paused(obj, info, conditions):
        return State(Health.PAUSED)
    if fault := _fault(conditions):
        return State(Health.FAILING, fault)
    if _is_switched_off(obj, info, conditions):
        return State(Health.NONE)
    state = _readiness(obj, conditions) if info.role in _RECONCILED else _vitals(conditions)
    if state.health is Health.NONE and info.role in _MUST_REPORT:
        return State(Health.UNKNOWN)
    if state.health is Health.HEALTHY and is_behind(obj, conditions):
        return State(Health.PROGRESSING)
    return state


def is_paused(obj: Object, info: KindInfo, conditions: Conditions) -> bool:
    return (
        (info.pausable and meta.is_paused(obj))
        or (info.role is Role.MANAGED and fields.dig(obj, "spec.managementPolicies") == [])
        or any(condition.reason in _PAUSED for condition in conditions.values())
    )


def is_behind(obj: Object, conditions: Conditions) -> bool:
    """Whether the status describes an older spec. A provider may leave Ready alone when it
    observes a new one, so the newest condition counts."""
    observed = max((condition.generation for condition in conditions.values()), default=0)
    return 0 < observed < fields.number(obj, "metadata.generation")


def _fault(conditions: Conditions) -> Condition | None:
    synced, ready, last = (conditions[type] for type in ("Synced", "Ready", "LastAsyncOperation"))
    if synced.false and synced.reason not in _PAUSED:
        return synced
    # A provider does not always clear this condition when a later pass succeeds.
    recovered = all(
        good.true and (good.since or meta.NEVER) > (last.since or meta.NEVER)
        for good in (synced, ready)
    )
    return last if last.false and not recovered else None


def _is_switched_off(obj: Object, info: KindInfo, conditions: Conditions) -> bool:
    if not info.core:
        return False
    if info.kind.kind == "ManagedResourceDefinition":
        return fields.text(obj, "spec.state") != "Active"
    return fields.text(obj, "spec.desiredState") == "Inactive" or any(
        condition.reason in _SWITCHED_OFF for condition in conditions.values()
    )


def _readiness(obj: Object, conditions: Conditions) -> State:
    ready, synced = conditions["Ready"], conditions["Synced"]
    if conditions["ReferencesResolved"].false:
        return State(Health.PROGRESSING, conditions["ReferencesResolved"])
    if ready.false:
        return State(Health.FAILING if ready.reason == "Unavailable" else Health.PROGRESSING, ready)
    # Every create passes through this state, so it is no fault until the provider says so.
    if meta.is_create_unfinished(obj):
        return State(Health.PROGRESSING)
    if "Synced" in conditions and not synced.true:
        return State(Health.UNKNOWN, synced)
    if ready.true:
        return State(Health.HEALTHY)
    if "Ready" in conditions:
        return State(Health.UNKNOWN, ready)
    return State(Health.PROGRESSING if synced.true else Health.UNKNOWN)


def _vitals(conditions: Conditions) -> State:
    vitals = [conditions[type] for type in _VITAL if type in conditions]
    bad = next((condition for condition in vitals if not condition.true), None)
    if bad is None:
        return State(Health.HEALTHY if vitals else Health.NONE)
    if bad.reason in _UNDER_WAY:
        return State(Health.PROGRESSING, bad)
    return State(Health.FAILING if bad.false else Health.UNKNOWN, bad)
