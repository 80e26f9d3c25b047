"""Planning the undo of a pause. Nothing here writes."""

from django.db.models import Q

from xplane_admin.access import visibility
from xplane_admin.access.models import Level
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import overlapping_pauses, pause, planning, queries, recovery, steps
from xplane_admin.actions.models import Action, ActionTarget, Outcome, SkipCode
from xplane_admin.actions.requests import ActionPlan, ActionRequest
from xplane_admin.analysis.choices import Health
from xplane_admin.mirror.models import Resource

UNDONE = "An earlier undo has already dealt with it."

_IDENTITY = (
    *("resource_id", "cluster", "server", "group", "version", "kind", "plural"),
    *("namespace", "name", "uid", "owner_namespace", "ours"),
)


def plan(user: AnyUser, order: ActionRequest, earlier: Action) -> ActionPlan:
    """Takes its targets from the pause's own record, so that it works whatever has become of the
    tree, and their present state from the mirror."""
    # A write that went unanswered may have arrived. The live object says whose pause it bears.
    written = Q(outcome__in=[Outcome.APPLIED, Outcome.UNCONFIRMED])
    paused = Q(action=earlier) & (written | Q(skip_code=SkipCode.ALREADY_PAUSED))
    found = queries.targets(user, Level.OPERATOR).filter(paused).order_by("-position")
    ids = [old.resource_id for old in found]
    rows = {row.uid: row for row in planning.read(visibility.resources(user).filter(id__in=ids))}
    deleted = recovery.deleted_uids(visibility.timeline(user).changes, ids)
    held = set(overlapping_pauses.held(found, earlier).values_list("id", flat=True))
    undos = ActionTarget.objects.filter(action__undoes=earlier)
    resumed = set(undos.filter(outcome=Outcome.APPLIED).values_list("uid", flat=True))
    withdrawn = set(undos.filter(action__cancelled_at=None).values_list("uid", flat=True))
    last = max((old.stage for old in found), default=0)
    targets = []
    for old in found:
        target = ActionTarget(**{name: getattr(old, name) for name in _IDENTITY})
        row = rows.get(old.uid)
        target.stage = last - old.stage
        target.health_before = planning.health_of(row) if row else Health.UNKNOWN
        only_held = old.outcome == Outcome.SKIPPED
        if not row and old.uid in deleted:
            target.skip(steps.GONE, SkipCode.GONE)
        elif old.uid in (withdrawn if only_held else resumed):
            target.skip(UNDONE)
        elif only_held:
            target.skip(pause.PAUSED_BEFORE, SkipCode.PAUSED_BEFORE)
        elif row and _was_resumed(old, row):
            target.skip(pause.NOT_PAUSED, SkipCode.NOT_PAUSED)
        elif old.id in held:
            target.skip(overlapping_pauses.HELD)
        targets.append(target)
    seen = queries.targets(user).filter(paused).count()
    stale = any(row.stale for row in rows.values())
    return ActionPlan(order, targets, not_permitted=seen - len(targets), stale=stale)


def _was_resumed(old: ActionTarget, row: Resource) -> bool:
    """A row also lacks the annotation while the mirror has yet to see the pause."""
    if row.stale or not old.seen_version or recovery.older(row.resource_version, old.seen_version):
        return False
    return not vars(row)["annotated"]
