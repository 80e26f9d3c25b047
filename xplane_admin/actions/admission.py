"""Whether a target may be written to now: its stage, its action's rate, holds and rights."""

from datetime import datetime, timedelta

from django.db.models import F, Q
from django.db.models.functions import Now

from xplane_admin.access import rights
from xplane_admin.access.models import Level, User
from xplane_admin.actions import overlapping_pauses, state
from xplane_admin.actions.models import Action, ActionTarget, State
from xplane_admin.mirror.models import Resource

TURN = timedelta(seconds=1)
"""A turn covers a first read and the write after it, but cannot be saved up over an outage."""

OPEN = Q(stage__lte=F("action__stage")) & (
    Q(sent_at__isnull=False)
    | Q(turn_at__gt=Now() - TURN)
    | Q(action__next_turn_at__lte=Now())
    | Q(action__cancelled_at__isnull=False)
)
"""The targets that `admit` is likely to let through."""


def admit(target: ActionTarget, now: datetime) -> bool:
    """Takes a turn if the next step needs one. The caller saves `turn_at` in this transaction."""
    if target.sent_at or target.action.cancelled_at:
        return True
    writes = target.before is not None
    has_turn = writes and target.turn_at is not None and target.turn_at > now - TURN
    if not has_turn and not _take_turn(target.action):
        return False
    target.turn_at = None if writes else now
    return True


def _take_turn(action: Action) -> bool:
    """The next turn is counted from now and not from the last, so idle time earns nothing."""
    # Never wait here: a cancel holds the action while it waits for the targets that we hold.
    free = Action.objects.filter(id=action.id, next_turn_at__lte=Now())
    if not free.select_for_update(skip_locked=True, no_key=True).values_list("id"):
        return False
    next_turn = Now() + timedelta(minutes=1) / action.rate
    return bool(free.update(next_turn_at=next_turn, state=State.RUNNING))


def why_stop(target: ActionTarget) -> str:
    """Asked afresh before each write. Lost rights also end the targets that have yet to begin."""
    action = target.action
    if action.cancelled_at:
        return f"Cancelled by {action.cancelled_by}."
    if (
        action.undoes
        and overlapping_pauses.held(action.targets.filter(id=target.id), action.undoes).exists()
    ):
        return overlapping_pauses.HELD
    user = User.objects.filter(id=action.user_id or 0).first()
    held = rights.of(user) if user else rights.Rights(())
    lost = f"{action.username} may no longer act on it."
    if not held.allows(Level.OPERATOR, target.cluster, target.owner_namespace):
        others = action.targets.exclude(id=target.id).exclude(held.rows(Level.OPERATOR))
        state.skip_unsent(others, lost)
        return lost
    row = Resource.objects.filter(id=target.resource_id, uid=target.uid)
    owner = row.values_list("owner_namespace", flat=True).first()
    return "" if owner is None or held.allows(Level.OPERATOR, target.cluster, owner) else lost
