"""The steps that ask a controller to reconcile a target, and find out whether it did.

There are three kinds of step: record the object's events, send a token in an annotation, then watch
for the controller to echo the token in the status. Each step reads the cluster live and is safe to
repeat, because a worker may die before the step's result is saved.
"""

import hashlib
from datetime import UTC, datetime

import orjson

from reconcilers.kube import errors
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import CORE_EVENT, Object
from xplane_admin.actions import steps
from xplane_admin.actions.models import ActionTarget, Outcome, SkipCode
from xplane_admin.actions.steps import StepResult
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Role

ECHO_WINDOW = 40.0
"""Seconds to wait for a controller that is known to echo: longer than a dead worker's lease."""
QUIET_WINDOW = 15.0
"""Seconds to wait for any sign from other controllers."""
GRACE = 2.0
"""Seconds to wait for an echo before other activity is accepted as the result."""

_BEGUN = "ReconcileRequestHandled"
"""The reason of the event with which Crossplane begins a reconcile that ends in an echo."""
_BEGUN_WITHOUT_ECHO = (
    "Its controller then began a reconcile for a request, and has not said for which."
)
_COMPOSITE_SPECS = ("spec", "spec.crossplane")
_WAITING = "Sent. Waiting for its controller."

PAUSED = f"It is paused, so its controller would ignore the request. Remove {meta.PAUSED} first."

_WHY_NOT_BY_ROLE: dict[str, str] = {
    Role.CLASS: "A class has no controller to wake.",
    Role.PROVIDER_CONFIG: "A provider's configuration is only read by the resources that use it.",
    Role.SECRET: "A Secret has no controller to wake.",
    Role.COMPOSITION: "Annotating a Composition would create a new revision of it.",
}


def why_not(role: str) -> str:
    """Why objects of this role cannot be asked to reconcile, or "" if they can."""
    if role in (Role.CLAIM, Role.COMPOSITE, Role.MANAGED):
        return ""
    general = "Only claims, composites, managed resources and our operators' kinds answer this."
    return _WHY_NOT_BY_ROLE.get(role, general)


def token(target: ActionTarget) -> str:
    """The annotation's value. Targets share it, so a claim's copy to its XR changes nothing."""
    return target.action.created_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def step(client: Client, target: ActionTarget, now: datetime, stop: str = "") -> StepResult:
    """Takes the next step of a reconcile. `stop` is a reason not to write, if there is one."""
    if target.sent_at:
        return _watch(client, target, (now - target.sent_at).total_seconds())
    if target.before is None:
        return _record_baseline(client, target)
    if stop:
        obj = steps.read(client, target)
        arrived = meta.annotations(obj).get(meta.RECONCILE_REQUESTED) == token(target)
        return _sent(target, obj) if arrived else StepResult(Outcome.SKIPPED, stop)
    return _send(client, target)


def _record_baseline(client: Client, target: ActionTarget) -> StepResult:
    obj = steps.read(client, target)
    if meta.is_paused(obj):
        return StepResult(Outcome.SKIPPED, PAUSED, skip_code=SkipCode.PAUSED)
    if fields.value_at(obj, "spec.managementPolicies") == []:
        return StepResult(Outcome.SKIPPED, "It is paused by its empty spec.managementPolicies.")
    return StepResult(
        Outcome.PENDING, "Sending the request.", before={"events": _events(client, target)}
    )


def _send(client: Client, target: ActionTarget) -> StepResult:
    patch = {"uid": target.uid, "annotations": {meta.RECONCILE_REQUESTED: token(target)}}
    try:
        obj = client.patch(target.api_kind, target.key, {"metadata": patch})
    except errors.ApiError as error:
        # A uid that no longer matches is refused like any other invalid change.
        if error.status in (404, 409, 422):
            steps.read(client, target)
        raise
    return _sent(target, obj)


def _sent(target: ActionTarget, obj: Object) -> StepResult:
    before = {**target.before, "status": _status_digest(obj), "handled": _handled_token(obj)}
    step = StepResult(Outcome.PENDING, _WAITING, 0.05, before, sent=True)
    return step.having_seen(obj)


def _watch(client: Client, target: ActionTarget, waited: float) -> StepResult:
    obj = client.find(target.api_kind, target.key)
    if obj is None or obj["metadata"]["uid"] != target.uid:
        return StepResult(Outcome.ACTIVITY_SEEN, "It was deleted after the request was sent.")
    return _check_response(client, target, obj, waited).having_seen(obj)


def _check_response(client: Client, target: ActionTarget, obj: Object, waited: float) -> StepResult:
    if echo := _echo(target, obj):
        return StepResult(Outcome.ACKNOWLEDGED, echo)
    if meta.is_paused(obj):
        return StepResult(Outcome.UNCONFIRMED, "It was paused before its controller answered.")
    echoes = target.ours or target.before["handled"] is not None
    window = ECHO_WINDOW if echoes else QUIET_WINDOW
    if waited >= (window if echoes else GRACE) and (sign := _activity(client, target, obj)):
        if not echoes and _has_new_event(client, target, _BEGUN):
            # Crossplane v2.3 leaves the echo's field out of the CRDs that it generates.
            if _is_composite(obj):
                return StepResult(Outcome.ACTIVITY_SEEN, _BEGUN_WITHOUT_ECHO)
            return StepResult(Outcome.PENDING, _WAITING, before=target.before | {"handled": ""})
        return StepResult(
            Outcome.ACTIVITY_SEEN, f"{sign}, but its controller did not acknowledge it."
        )
    if waited >= window:
        hint = (
            "Check that its controller is running."
            if echoes
            else "A pass that changes nothing leaves no trace, so it may well have run."
        )
        return StepResult(
            Outcome.UNCONFIRMED, f"Sent, but nothing was seen in {window:.0f} s. {hint}"
        )
    wait = min(max(waited / 4, 0.05), 1.0 if echoes else 3.0, window - waited)
    return StepResult(Outcome.PENDING, _WAITING, wait)


def _echo(target: ActionTarget, obj: Object) -> str:
    handled = _handled_token(obj)
    if handled == token(target):
        return "Its controller handled the request."
    # Reads are live, so any other token on the object was written after ours, and a reconcile
    # that saw it began after our request. Clocks play no part in that.
    requested = meta.annotations(obj).get(meta.RECONCILE_REQUESTED)
    if handled and handled == requested and handled != target.before["handled"]:
        return "Its controller handled a later request, which replaced this one."
    return ""


def _is_composite(obj: Object) -> bool:
    return any(fields.mapping(obj, f"{spec}.compositionRef") for spec in _COMPOSITE_SPECS)


def _activity(client: Client, target: ActionTarget, obj: Object) -> str:
    if _status_digest(obj) != target.before["status"]:
        return "Its status changed after the request"
    return "An event followed the request" if _has_new_event(client, target) else ""


def _has_new_event(client: Client, target: ActionTarget, reason: str = "") -> bool:
    earlier = target.before["events"]
    return earlier is not None and bool(set(_events(client, target, reason) or []) - set(earlier))


def _handled_token(obj: Object) -> str | None:
    handled = fields.value_at(obj, "status.lastHandledReconcileAt")
    return handled if isinstance(handled, str) else None


def _status_digest(obj: Object) -> str:
    # Only a hash is stored, because a status can hold secret values.
    return hashlib.sha256(orjson.dumps(obj.get("status"), option=orjson.OPT_SORT_KEYS)).hexdigest()


def _events(client: Client, target: ActionTarget, reason: str = "") -> list[str] | None:
    """The resourceVersions of the object's events, or None if unknown. A version changes when its
    event repeats. Timestamps would not do: they are whole seconds, from another machine's clock."""
    if target.ours:
        return None  # an echo will come, so spare the API server a list that it cannot index
    query = Query(
        CORE_EVENT,
        target.namespace or "default",
        fields=f"involvedObject.uid={target.uid}" + (f",reason={reason}" if reason else ""),
        metadata_only=True,
    )
    try:
        return [event["metadata"]["resourceVersion"] for event in client.within(3).items(query)]
    except errors.KubeError:
        return None
