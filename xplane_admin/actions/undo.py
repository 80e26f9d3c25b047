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

_COPIED_FIELDS = (
    *("resource_id", "cluster", "server", "group", "version", "kind", "plural"),
    *("namespace", "name", "uid", "owner_namespace", "ours"),
)


def plan(user: AnyUser, request: ActionRequest, earlier: Action) -> ActionPlan:
    """Plans the resume that undoes the pause `earlier`. The targets come from the pause itself, so
    changes to the tree since then do not matter. Their current state comes from the mirror."""
    # A write that went unanswered may have arrived. The live object shows who paused it.
    written = Q(outcome__in=[Outcome.APPLIED, Outcome.UNCONFIRMED])
    paused = Q(action=earlier) & (written | Q(skip_code=SkipCode.ALREADY_PAUSED))
    found = queries.targets(user, Level.OPERATOR).filter(paused).order_by("-position")
    ids = [original.resource_id for original in found]
    rows = {row.uid: row for row in planning.read(visibility.resources(user).filter(id__in=ids))}
    deleted = recovery.deleted_uids(visibility.timeline(user).changes, ids)
    held = set(overlapping_pauses.held(found, earlier).values_list("id", flat=True))
    undos = ActionTarget.objects.filter(action__undoes=earlier)
    resumed = set(undos.filter(outcome=Outcome.APPLIED).values_list("uid", flat=True))
    withdrawn = set(undos.filter(action__cancelled_at=None).values_list("uid", flat=True))
    last = max((original.stage for original in found), default=0)
    targets = []
    for original in found:
        target = ActionTarget(**{name: getattr(original, name) for name in _COPIED_FIELDS})
        row = rows.get(original.uid)
        target.stage = last - original.stage
        target.health_before = planning.health_of(row) if row else Health.UNKNOWN
        paused_before = original.outcome == Outcome.SKIPPED
        if not row and original.uid in deleted:
            target.skip(steps.GONE, SkipCode.GONE)
        elif original.uid in (withdrawn if paused_before else resumed):
            target.skip(UNDONE)
        elif paused_before:
            target.skip(pause.PAUSED_BEFORE, SkipCode.PAUSED_BEFORE)
        elif row and _was_resumed(original, row):
            target.skip(pause.NOT_PAUSED, SkipCode.NOT_PAUSED)
        elif original.id in held:
            target.skip(overlapping_pauses.HELD)
        targets.append(target)
    seen = queries.targets(user).filter(paused).count()
    stale = any(row.stale for row in rows.values())
    return ActionPlan(request, targets, not_permitted=seen - len(targets), stale=stale)


def _was_resumed(original: ActionTarget, row: Resource) -> bool:
    """Whether the mirror is recent enough to have seen the pause, and shows no pause annotation."""
    if row.stale or not original.seen_version or vars(row)["annotated"]:
        return False
    return not recovery.is_older(row.resource_version, original.seen_version)
