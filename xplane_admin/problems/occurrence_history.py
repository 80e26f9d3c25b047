"""A problem's history across its occurrences, as its page and REST give it."""

from typing import NamedTuple

from xplane_admin.access.rights import AnyUser
from xplane_admin.mirror.queries.problems import Share
from xplane_admin.problems import history, queries
from xplane_admin.problems.history import Activity, Happened
from xplane_admin.problems.queries import TrackedProblem


class OccurrenceHistory(NamedTuple):
    problem: TrackedProblem
    events: list[Happened]
    actions: list[Activity]

    @property
    def entries(self) -> list[Happened | Activity]:
        """The events and the actions together, oldest first."""
        both: list[Happened | Activity] = [*self.events, *self.actions]
        return sorted(both, key=lambda entry: entry.at)

    @property
    def work(self) -> list[Happened | Activity]:
        """The notes and the actions, oldest first."""
        return [one for one in self.entries if isinstance(one, Activity) or one.note]


class ProblemHistory(NamedTuple):
    occurrences: list[OccurrenceHistory]
    """The occurrence that was asked for, and then the latest of those before it."""
    earlier_count: int


def read(user: AnyUser, problem: TrackedProblem, share: Share, limit: int) -> ProblemHistory:
    """The history of an occurrence, and of up to `limit` earlier ones."""
    earlier = queries.earlier(user, problem, share)
    count = len(earlier)
    occurrences = [
        OccurrenceHistory(one, history.events(one), history.activity(user, one))
        for one in (problem, *(earlier[:limit] if count else ()))
    ]
    return ProblemHistory(occurrences, count)
