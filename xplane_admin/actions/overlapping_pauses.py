"""A pause that finds an object paused already relies on that, until it is itself undone."""

from django.db.models import Exists, OuterRef, QuerySet

from xplane_admin.actions.models import Action, ActionTarget, SkipCode

HELD = "A later action asked for it to be paused too, so it stays paused."


def held(targets: QuerySet[ActionTarget], earlier: Action) -> QuerySet[ActionTarget]:
    """Those that an undo of `earlier` must leave. A second click on one button holds nothing."""
    same = ActionTarget.objects.filter(resource_id=OuterRef("resource_id"), uid=OuterRef("uid"))
    # By target, because one team may undo its own share of a pause.
    undone = same.filter(action__undoes=OuterRef("action"), action__cancelled_at=None)
    later = same.filter(
        ~Exists(undone),
        skip_code=SkipCode.ALREADY_PAUSED,
        action__created_at__gt=earlier.created_at,
    ).exclude(action__username=earlier.username, action__choice=earlier.choice)
    return targets.filter(Exists(later))
