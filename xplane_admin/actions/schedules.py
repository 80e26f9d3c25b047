"""Restarts the schedule of a CronOperation after its pause has been removed.

Crossplane stops the schedule when an Operation falls due during a pause. Crossplane ignores changes
to a CronOperation's annotations, so removing the pause does not restart the schedule. It does
reconcile the CronOperation when one of its Operations changes. A finished Operation never runs
again, so annotating one is a safe trigger.
"""

from datetime import datetime

from reconcilers.kube import errors
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object
from xplane_admin.actions import reconcile, steps
from xplane_admin.actions.models import ActionTarget, Outcome
from xplane_admin.actions.steps import StepResult
from xplane_admin.analysis import fields

STOPPED = {"type": "Scheduling", "reason": "SchedulePaused"}
"""The part of a condition that says that Crossplane has stopped the schedule."""

RESTARTING = "The pause is removed. Waiting for its schedule to restart."

_LABEL = "ops.crossplane.io/cronoperation"


def is_stopped(obj: Object) -> bool:
    conditions = fields.mappings(obj, "status.conditions")
    return any(STOPPED.items() <= condition.items() for condition in conditions)


def restart(client: Client, target: ActionTarget, sent_at: datetime, now: datetime) -> StepResult:
    """Takes one step towards restarting a resumed CronOperation's schedule. Safe to repeat."""
    obj = steps.read(client, target)
    if meta.is_paused(obj):
        step = StepResult(Outcome.APPLIED, "Resumed, and since paused again by somebody else.")
    elif not is_stopped(obj):
        step = StepResult(Outcome.APPLIED, "Resumed, and its schedule is running again.")
    elif why := _wake(client, target, obj):
        step = _still_stopped(why)
    elif (now - sent_at).total_seconds() >= reconcile.QUIET_WINDOW:
        step = _still_stopped(f"Crossplane did not react in {reconcile.QUIET_WINDOW:.0f} s")
    else:
        step = StepResult(Outcome.PENDING, RESTARTING, wait=1.0)
    return step.having_seen(obj)


def _wake(client: Client, target: ActionTarget, obj: Object) -> str:
    """Annotates the CronOperation's newest finished Operation. Returns why it cannot, or ""."""
    kind = Kind(target.group, target.version, "Operation", "operations")
    try:
        listed = client.items(Query(kind, labels=f"{_LABEL}={target.name}"))
        own = [one for one in listed if meta.is_controlled_by(one, obj)]
        finished = [one["metadata"] for one in own if _is_finished(one)]
        if not finished:
            return "it has no finished Operation through which to wake it"
        newest = max(finished, key=lambda one: (one["creationTimestamp"], one["name"]))
        annotations = {meta.RECONCILE_REQUESTED: reconcile.token(target)}
        patch = {"metadata": {"uid": newest["uid"], "annotations": annotations}}
        client.patch(kind, Key("", newest["name"]), patch)
    except errors.ApiError as error:
        if error.status >= 500 or error.status in (409, 429):
            raise
        return f"its newest Operation could not be annotated to wake it ({error})"
    return ""


def _is_finished(operation: Object) -> bool:
    return any(
        condition.get("type") == "Succeeded" and condition.get("status") in ("True", "False")
        for condition in fields.mappings(operation, "status.conditions")
    )


def _still_stopped(why: str) -> StepResult:
    return StepResult(
        Outcome.UNCONFIRMED,
        f"The pause is removed, but its schedule is still stopped: {why}. Edit its spec, for"
        " example startingDeadlineSeconds, to make Crossplane look at it.",
    )
