"""Keeps each target's audit record, and its action's state, in step with the target."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Now

from xplane_admin.access.rights import AnyUser
from xplane_admin.actions.models import Action, ActionState, ActionTarget, Outcome
from xplane_admin.audit import trail
from xplane_admin.audit.models import Record
from xplane_admin.audit.trail import AuditSubject

_COPIED_TO_RECORD = ("outcome", "detail", "recovery", "finished_at")


def pending() -> QuerySet[ActionTarget]:
    return ActionTarget.objects.filter(outcome=Outcome.PENDING)


def open_records(user: AnyUser, action: Action, targets: Iterable[ActionTarget]) -> None:
    """Saves the targets with their audit records. Call it in the action's own transaction."""
    pairs = []
    for position, target in enumerate(targets):
        target.action, target.position = action, position
        subject = AuditSubject._make(getattr(target, name) for name in AuditSubject._fields)
        record = trail.draft(user, action.verb, subject, reason=action.reason)
        record.action_id, record.outcome, record.detail = action.id, target.outcome, target.detail
        # Set here, because the database's default would add an SQL expression for each row.
        record.at = target.due_at = action.created_at
        if target.outcome != Outcome.PENDING:
            record.finished_at = target.finished_at = action.created_at
        pairs.append((target, record))
    Record.objects.bulk_create([record for _, record in pairs], batch_size=1000)
    for target, record in pairs:
        target.record_id = record.id
    ActionTarget.objects.bulk_create([target for target, _ in pairs], batch_size=1000)


def update(targets: QuerySet[ActionTarget], **changes: object) -> None:
    """Updates targets and their audit records together."""
    with transaction.atomic():
        locked = targets.select_for_update(of=["self"]).order_by("id")
        records = dict(locked.values_list("id", "record_id"))
        if not records:
            return
        ActionTarget.objects.filter(id__in=records).update(**changes)
        same = Record.objects.filter(id__in=[id for id in records.values() if id])
        same.update(**{name: value for name, value in changes.items() if name in _COPIED_TO_RECORD})


def skip_unsent(targets: QuerySet[ActionTarget], why: str) -> None:
    """Skips the pending targets that have no attempted write. An attempted write may have arrived,
    and only reading the object can tell."""
    unsent = targets.filter(outcome=Outcome.PENDING, attempts=0)
    update(unsent, outcome=Outcome.SKIPPED, detail=why, finished_at=Now())


def advance_actions(action_id: UUID | None = None) -> None:
    """Moves one action, or all, to the next stage that has work, or to done. Safe to repeat."""
    actions = Action.objects.exclude(state=ActionState.DONE)
    if action_id:
        actions = actions.filter(id=action_id)
    first = pending().filter(action=OuterRef("pk")).order_by("stage").values("stage")[:1]
    for id, stage, next_stage in actions.values_list("id", "stage", Subquery(first)):
        if next_stage is None:
            actions.filter(id=id).update(state=ActionState.DONE, finished_at=Now())
        elif next_stage > stage:
            actions.filter(id=id, stage__lt=next_stage).update(stage=next_stage)
