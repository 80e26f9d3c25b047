"""When two actions pause one object, the object stays paused until the later one is undone too."""

from django.db.models import Exists, OuterRef, QuerySet

from xplane_admin.actions.models import Action, ActionTarget, SkipCode

HELD = "A later action asked for it to be paused too, so it stays paused."


def held(targets: QuerySet[ActionTarget], earlier: Action) -> QuerySet[ActionTarget]:
    """The targets that must stay paused when `earlier` is undone, because a later action paused
    them too. A repeat of the same request by the same user, as from a double click, does not
    count."""
    same = ActionTarget.objects.filter(resource_id=OuterRef("resource_id"), uid=OuterRef("uid"))
    # Checked for each target, because a team may undo only its own part of a pause.
    undone = same.filter(action__undoes=OuterRef("action"), action__cancelled_at=None)
    later = same.filter(
        ~Exists(undone),
        skip_code=SkipCode.ALREADY_PAUSED,
        action__created_at__gt=earlier.created_at,
    ).exclude(action__username=earlier.username, action__choice=earlier.choice)
    return targets.filter(Exists(later))
