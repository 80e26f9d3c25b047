"""The steps that pause and resume a target, and that tell which action paused an object.

The API server records the field manager that set each field, and each pause action writes as a
field manager of its own. So a repeated step or an undo can tell from the object whether the pause
is that action's, even after somebody resumed and paused it again with kubectl.

The `PAUSED_BY` annotation tells people the same, and is the fallback where the server records no
manager. The annotation alone is not enough: kubectl leaves it behind, and a claim copies it over
its composite's.
"""

from datetime import datetime
from uuid import UUID

from reconcilers.kube import errors
from reconcilers.kube.client import Client, path
from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.actions import schedules, steps, waiting
from xplane_admin.actions.models import ActionTarget, Outcome, SkipCode
from xplane_admin.actions.steps import StepResult
from xplane_admin.actions.waiting import PAUSED_BY
from xplane_admin.analysis import fields

ALREADY_PAUSED = "It was already paused."
NOT_PAUSED = f"It is not paused by {meta.PAUSED}."
PAUSED_AGAIN = "Somebody else has paused it since, so it stays paused."
PAUSED_BEFORE = "It was paused before that action, which leaves nothing to undo."

# These field managers do not tell who paused an object. The first copies annotations from a claim.
# The second is the API server's name for the oldest writers of an object that has had many.
_INDIRECT_MANAGERS = {"apiextensions.crossplane.io/claim", "ancient-changes"}


def pause(client: Client, target: ActionTarget, now: datetime, stop: str = "") -> StepResult:
    """Takes the next step of a pause. `stop` is a reason not to write, if there is one."""
    obj = steps.read(client, target)
    if meta.is_paused(obj):
        if _paused_by(obj, target.action_id):
            return _applied("Paused.", obj)
        return StepResult(Outcome.SKIPPED, ALREADY_PAUSED, skip_code=SkipCode.ALREADY_PAUSED)
    if target.before is None:
        return StepResult(Outcome.PENDING, "Pausing.", before={})
    if target.attempts > 1 and meta.annotations(obj).get(PAUSED_BY) == str(target.action_id):
        return _applied("Paused, and since resumed by somebody else.", obj)
    if stop:
        return StepResult(Outcome.SKIPPED, stop)
    annotations = {meta.PAUSED: "true", PAUSED_BY: str(target.action_id)}
    return _applied("Paused.", _annotate(client, target, obj, annotations))


def resume(client: Client, target: ActionTarget, now: datetime, stop: str = "") -> StepResult:
    """Takes the next step of a resume. `stop` is a reason not to write, if there is one."""
    if target.sent_at:
        return schedules.restart(client, target, target.sent_at, now)
    obj = steps.read(client, target)
    undoes = target.action.undoes_id
    if not meta.is_paused(obj):
        if target.attempts > 1 or (schedules.is_stopped(obj) and not undoes):
            return _resumed("It is no longer paused.", obj)
        return StepResult(Outcome.SKIPPED, NOT_PAUSED, skip_code=SkipCode.NOT_PAUSED)
    pause_owner = {
        "managers": sorted(_managers(obj)),
        "action": meta.annotations(obj).get(PAUSED_BY),
    }
    if (undoes and not _paused_by(obj, undoes)) or target.before not in (None, pause_owner):
        return StepResult(Outcome.SKIPPED, PAUSED_AGAIN)
    if target.before is None:
        return StepResult(Outcome.PENDING, "Resuming.", before=pause_owner)
    if why := stop or waiting.changed_since_preview(client, target, obj):
        return StepResult(Outcome.SKIPPED, why)
    # Not "false": a claim would copy that to its composite, and end a pause that is not ours.
    obj = _annotate(client, target, obj, {meta.PAUSED: None, PAUSED_BY: None})
    if fields.value_at(obj, "spec.managementPolicies") == []:
        return _applied("Resumed, but its empty spec.managementPolicies still pauses it.", obj)
    return _resumed("Resumed.", obj)


def _resumed(detail: str, obj: Object) -> StepResult:
    if schedules.is_stopped(obj):
        return StepResult(Outcome.PENDING, schedules.RESTARTING, sent=True).having_seen(obj)
    return _applied(detail, obj)


def _applied(detail: str, obj: Object) -> StepResult:
    return StepResult(Outcome.APPLIED, detail, sent=True).having_seen(obj)


def _annotate(client: Client, target: ActionTarget, read: Object, annotations: Object) -> Object:
    """Patches annotations. A change since the read is a conflict, and the step is retried."""
    unchanged = {name: read["metadata"][name] for name in ("uid", "resourceVersion")}
    try:
        return client.request(
            "PATCH",
            path(target.api_kind, target.key),
            query={"fieldManager": _manager(target.action_id)},
            body={"metadata": {**unchanged, "annotations": annotations}},
            content_type="application/merge-patch+json",
        )
    except errors.ApiError as error:
        if error.status in (404, 422):
            steps.read(client, target)
        raise


def _paused_by(obj: Object, action_id: UUID) -> bool:
    if managers := _managers(obj) - _INDIRECT_MANAGERS:
        return managers == {_manager(action_id)}
    return meta.annotations(obj).get(PAUSED_BY) == str(action_id)


def _manager(action_id: UUID) -> str:
    return f"{meta.MANAGER}-action-{action_id}"


def _managers(obj: Object) -> set[str]:
    """The field managers that own the object's pause annotation."""
    return {
        entry.get("manager", "")
        for entry in obj["metadata"].get("managedFields", [])
        if isinstance(owned := fields.value_at(entry, "fieldsV1.f:metadata.f:annotations"), dict)
        and f"f:{meta.PAUSED}" in owned
    }
