"""Actions as one user may see them: other teams' targets are in no list and no count."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from xplane_admin.access import rights, visibility
from xplane_admin.access.models import Level
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions.models import Action, ActionTarget, Outcome, Recovery


@dataclass
class ActionProgress:
    """How many of an action's targets have each outcome, and each recovery state."""

    outcomes: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Outcome.values, 0))
    recoveries: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Recovery.values, 0))

    @property
    def total(self) -> int:
        return sum(self.outcomes.values())

    @property
    def acted_on(self) -> int:
        """How many targets were not skipped, which is the number that a preview shows."""
        return self.total - self.outcomes[Outcome.SKIPPED]

    @property
    def well(self) -> int:
        well = Recovery.RECOVERED, Recovery.HEALTHY, Recovery.PAUSED_BELOW, Recovery.DELETED
        return sum(self.recoveries[verdict] for verdict in well)

    @property
    def finished(self) -> int:
        return self.total - self.outcomes[Outcome.PENDING]


def actions(user: AnyUser) -> QuerySet[Action]:
    """The user's own actions, and those with a target that the user may see, newest first."""
    if rights.of(user).allows(Level.VIEWER):
        return Action.objects.all()
    seen = Exists(targets(user).filter(action=OuterRef("pk")))
    return Action.objects.filter(Q(user_id=user.pk or 0) | seen)


def targets(user: AnyUser, level: Level = Level.VIEWER) -> QuerySet[ActionTarget]:
    """The user's targets, of all actions. Never show `action.targets`, which has every team's."""
    return ActionTarget.objects.filter(visibility.owned(user, level))


def progress(user: AnyUser, shown: Iterable[Action]) -> dict[UUID, ActionProgress]:
    """The progress of each action by its id, from one query."""
    found = {action.id: ActionProgress() for action in shown}
    groups = targets(user).filter(action__in=found).values_list("action", "outcome", "recovery")
    for id, outcome, recovery, count in groups.order_by().annotate(count=Count("*")):
        found[id].outcomes[outcome] += count
        found[id].recoveries[recovery] += count
    return found


def filter_of(user: AnyUser, action: Action) -> dict[str, str] | None:
    """The action's filter, or None where it could reveal another team's objects."""
    may_see = action.user_id == user.pk or rights.of(user).allows(Level.VIEWER)
    return action.filter if may_see else None
