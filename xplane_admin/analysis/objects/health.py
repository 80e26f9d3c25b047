"""An object's own health, and the condition that decides it."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import RANK, Generation, Health, Role
from xplane_admin.analysis.failures import matching
from xplane_admin.analysis.failures.entries import Entry, Rank
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.objects import adoption, external_state, terraform
from xplane_admin.analysis.objects.conditions import Conditions, ObservedCondition

_RECONCILED = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)
_MUST_REPORT = (*_RECONCILED, Role.PACKAGE, Role.DEFINITION, Role.USAGE)

# On Crossplane's own kinds, each of these that is present must be True.
_REQUIRED = (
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
_UNDER_WAY = ("Creating", "PendingManagedResource", "PipelineRunning")
_PAUSED = ("ReconcilePaused", "SchedulePaused", "WatchPaused")
# Each of these conditions reports one operation's result, and stays until another operation ends.
_RESULTS = ("LastAsyncOperation", "Unknown", "UpToDate")
_FAILED_STATE = "states.failed"

RESUMED = ObservedCondition(
    "Synced", reason="Resumed", message="It was resumed, and its controller has not reported since."
)
"""Takes the place of a reported pause whose annotation has been removed."""


class HealthState(NamedTuple):
    health: Health
    evidence: ObservedCondition | None = None


def assess(
    obj: Object, info: KindInfo, conditions: Conditions, edited: datetime | None = None
) -> HealthState:
    """Works out an object's own health. `edited` is when its spec was last written, if known."""
    if meta.is_deleting(obj):
        began = fields.time(obj, "metadata.deletionTimestamp")
        # An operation from before the deletion cannot be what holds it up.
        recent = conditions.without(
            lambda one: _is_result_before(one, began) or _is_synced_earlier(obj, one)
        )
        return HealthState(Health.DELETING, _most_lasting(info, list(_faults(recent))))
    if is_paused(obj, info, conditions):
        return HealthState(
            Health.PAUSED, next((c for c in conditions.values() if c.reason in _PAUSED), None)
        )
    standing = conditions.without(
        lambda one: one.type in _RESULTS and terraform.is_reverted(obj, conditions, one, edited)
    )
    faults = list(_faults(standing))
    if info.role is Role.MANAGED and conditions["Ready"].false:
        ready = external_state.explain(obj, conditions["Ready"])
        conditions = Conditions({**conditions, "Ready": ready})
        faults += [ready] if _never_becomes_ready(info, ready) else []
    if faults:
        return HealthState(Health.FAILING, _most_lasting(info, faults))
    return _without_fault(obj, info, conditions)


def current(obj: Object, info: KindInfo, conditions: Conditions) -> Conditions:
    """The conditions, less a pause that has ended.

    A CronOperation reports its pause until its next Operation. A provider reports it for as long
    as it waits for another controller's finalizer, or for a new external resource to appear.
    """
    if conditions["Synced"].reason not in _PAUSED or _asks_for_pause(obj, info):
        return conditions
    if conditions["Scheduling"].reason == "ScheduleActive":
        return conditions.without(lambda one: one.type == "Synced")
    if info.role in _RECONCILED and info.pausable:
        return Conditions({**conditions, "Synced": RESUMED})
    return conditions


def is_paused(obj: Object, info: KindInfo, conditions: Conditions) -> bool:
    return _asks_for_pause(obj, info) or any(one.reason in _PAUSED for one in conditions.values())


def is_behind(obj: Object, conditions: Conditions) -> bool:
    """Whether the status describes an older spec. A provider may leave Ready alone when it
    observes a new one, so the newest condition counts."""
    observed = max((condition.generation for condition in conditions.values()), default=0)
    return 0 < observed < fields.number(obj, "metadata.generation")


def _without_fault(obj: Object, info: KindInfo, conditions: Conditions) -> HealthState:
    if info.role is Role.MANAGED and adoption.is_waiting(obj):
        return HealthState(Health.PROGRESSING)
    if _is_switched_off(obj, info):
        return HealthState(Health.NONE)
    if info.key == ("apps", "Deployment"):
        return _of_deployment(conditions)
    reconciled = info.role in _RECONCILED or info.generation is Generation.OPERATOR
    state = _readiness(obj, conditions) if reconciled else _of_required_conditions(info, conditions)
    if info.generation is Generation.OPERATOR:
        state = _of_operator_kind(obj, conditions) or state
    if state.health is Health.NONE and info.role in _MUST_REPORT:
        return HealthState(Health.UNKNOWN)
    if state.health is Health.HEALTHY and is_behind(obj, conditions):
        return HealthState(Health.PROGRESSING)
    if state.health is Health.HEALTHY and conditions["Responsive"].false:
        return HealthState(Health.PROGRESSING, conditions["Responsive"])
    return state


def _asks_for_pause(obj: Object, info: KindInfo) -> bool:
    has_no_policies = fields.value_at(obj, "spec.managementPolicies") == []
    return (info.pausable and meta.is_paused(obj)) or (
        info.role is Role.MANAGED and has_no_policies
    )


def _is_synced_earlier(obj: Object, one: ObservedCondition) -> bool:
    """Whether this is the result of a reconcile of an earlier generation. A deletion begins a new
    generation, and a provider reports nothing while it waits for another controller's finalizer."""
    return one.type == "Synced" and 0 < one.generation < fields.number(obj, "metadata.generation")


def _is_result_before(one: ObservedCondition, time: datetime | None) -> bool:
    return one.type in _RESULTS and bool(one.since and time and one.since < time)


def _faults(conditions: Conditions) -> Iterator[ObservedCondition]:
    """The conditions that report an error, the most recent sort first."""
    synced, ready = conditions["Synced"], conditions["Ready"]
    if synced.false and synced.reason not in _PAUSED:
        yield synced
    # UpToDate says only what differs, where Synced says why the update failed.
    is_explained = synced.false and "update failed" in synced.message
    if conditions["UpToDate"].reason == "UpdateFailed" and not is_explained:
        yield conditions["UpToDate"]
    # Upjet gives the type Unknown to an error that it cannot classify.
    for last in (conditions["LastAsyncOperation"], conditions["Unknown"]):
        # A provider does not always clear these when a later reconcile succeeds.
        recovered = all(
            good.true and (good.since or meta.NEVER) > (last.since or meta.NEVER)
            for good in (synced, ready)
        )
        if last.false and not recovered:
            yield last


def _most_lasting(info: KindInfo, faults: list[ObservedCondition]) -> ObservedCondition | None:
    """The first fault, passing over those that may end by themselves."""

    def may_pass(fault: ObservedCondition) -> bool:
        entry = _entry(info, fault)
        return bool(entry and entry.passes is not False)

    return min(faults, key=may_pass, default=None)


def _never_becomes_ready(info: KindInfo, ready: ObservedCondition) -> bool:
    """Whether a managed resource that is not ready reports a state that it will not leave."""
    if not ready.message:
        return False
    entries = matching.match(ready.message, info.role, info.kind.kind, ready.reason).entries
    # A wait may well mention what is not found or not set yet, so a loose phrase proves nothing.
    return any(
        entry.passes is False
        and (entry.rank in (Rank.EXACT, Rank.PRODUCT) or entry.id == _FAILED_STATE)
        for entry in entries
    )


def _entry(info: KindInfo, condition: ObservedCondition) -> Entry | None:
    return matching.match(condition.words, info.role, info.kind.kind, condition.reason).best


def _is_switched_off(obj: Object, info: KindInfo) -> bool:
    if not info.core:
        return False
    if info.kind.kind == "ManagedResourceDefinition":
        return fields.text(obj, "spec.state") != "Active"
    # A package with no active revision is not switched off: it waits for somebody to activate one.
    return fields.text(obj, "spec.desiredState") == "Inactive"


def _readiness(obj: Object, conditions: Conditions) -> HealthState:
    ready, synced = conditions["Ready"], conditions["Synced"]
    if synced is RESUMED:
        return HealthState(Health.PROGRESSING, synced)
    if conditions["ReferencesResolved"].false:
        return HealthState(Health.PROGRESSING, conditions["ReferencesResolved"])
    if ready.false:
        return HealthState(
            Health.FAILING if ready.reason == "Unavailable" else Health.PROGRESSING, ready
        )
    # Every create passes through this state, so it is no fault until the provider says so.
    if meta.is_create_unfinished(obj):
        return HealthState(Health.PROGRESSING)
    if "Synced" in conditions and not synced.true:
        return HealthState(Health.UNKNOWN, synced)
    if ready.true:
        return HealthState(Health.HEALTHY)
    if "Ready" in conditions:
        return HealthState(Health.UNKNOWN, ready)
    return HealthState(Health.PROGRESSING if synced.true else Health.UNKNOWN)


def _of_operator_kind(obj: Object, conditions: Conditions) -> HealthState | None:
    if conditions["Running"].true and conditions["Running"].reason == "Running":
        return HealthState(Health.PROGRESSING, conditions["Running"])  # a playbook is under way
    # An operator may leave Ready to a playbook, which need not set it.
    has_finished = conditions["Synced"].true and fields.number(obj, "status.observedGeneration")
    return HealthState(Health.HEALTHY) if has_finished and "Ready" not in conditions else None


def _of_deployment(conditions: Conditions) -> HealthState:
    # A refusal to create pods is why a deadline then passes.
    if conditions["ReplicaFailure"].true:
        return HealthState(Health.FAILING, conditions["ReplicaFailure"])
    if conditions["Progressing"].reason == "ProgressDeadlineExceeded":
        return HealthState(Health.FAILING, conditions["Progressing"])
    if conditions["Available"].false:
        return HealthState(Health.PROGRESSING, conditions["Available"])
    return HealthState(Health.HEALTHY if conditions["Available"].true else Health.NONE)


def _of_required_conditions(info: KindInfo, conditions: Conditions) -> HealthState:
    # On anybody else's kinds, the other types mean what their authors like.
    types = _REQUIRED if info.core or info.role is Role.DEFINITION else ("Ready", "Synced")
    states = [_of_condition(conditions[type], conditions) for type in types if type in conditions]
    worst = min(states, key=lambda state: RANK[state.health], default=HealthState(Health.NONE))
    if worst.health is not Health.FAILING:
        return worst
    faults = [one.evidence for one in states if one.health is Health.FAILING and one.evidence]
    return HealthState(
        Health.FAILING, _most_lasting(info, [f for f in faults if f.message] or faults)
    )


def _of_condition(condition: ObservedCondition, conditions: Conditions) -> HealthState:
    if condition.true:
        return HealthState(Health.HEALTHY)
    if condition.reason == "UnpackingPackage":
        # It is also the reason given when an image cannot be fetched, as in a bad upgrade.
        failed = conditions["Healthy"].true or "cannot " in condition.message
        return HealthState(Health.FAILING if failed else Health.PROGRESSING, condition)
    # Crossplane v1 reports an unmet dependency as Unknown, where v2 says False.
    if condition.reason == "UnknownPackageRevisionHealth" and "cannot " in condition.message:
        return HealthState(Health.FAILING, condition)
    unready = condition.type == "Ready" and condition.false and condition.reason != "Unavailable"
    if unready or condition.reason in _UNDER_WAY:
        return HealthState(Health.PROGRESSING, condition)
    return HealthState(Health.FAILING if condition.false else Health.UNKNOWN, condition)
