"""What was changed, set against when things began to fail."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, FloatField, Max, Min, Q, QuerySet, TextField
from django.db.models.functions import Cast, Extract, Floor, Now

from xplane_admin.analysis.choices import Health, Role
from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.mirror.models import Change, Resource
from xplane_admin.mirror.queries import tree
from xplane_admin.mirror.queries.problems import Problem
from xplane_admin.mirror.queries.timeline import Timeline

NO_FAULT = {
    "Creating": Health.PROGRESSING,
    "Deleting": Health.DELETING,
    "Ongoing": Health.PROGRESSING,
    "ReconcilePaused": Health.PAUSED,
    "Waiting": Health.PROGRESSING,
}
"""Reasons for which a condition is False in the ordinary course of things."""

BEFORE = timedelta(hours=1)
"""How long before a problem began a change is still a suspect."""
AFTER = timedelta(minutes=1)
"""A change is timed when the mirror sees it, which may be just after its first effect."""

BARS = 72
ROLLOUT_SECONDS = 600
"""Changes of one type to one kind, within one period of this length, count as one rollout."""


class Rollout(NamedTuple):
    """A change to one resource, or similar changes to `number` resources.

    For several resources, `resource_id` and `name` may belong to different resources, and `message`
    is blank unless all share it.
    """

    cluster: str
    type: str
    kind: str
    at: datetime
    until: datetime
    number: int
    resource_id: str
    name: str
    message: str


class LeadUp(NamedTuple):
    """What changed just before a problem began."""

    rollouts: list[Rollout]
    around: tuple[datetime, datetime]
    """The time from `BEFORE` the problem began to as long after."""
    unseen_before: datetime | None
    """When the history begins, if that is too late for every change to have been seen."""


class Bar(NamedTuple):
    since: datetime
    until: datetime
    number: int
    x: float  # in percent, as are the others
    width: float
    height: float

    @property
    def y(self) -> float:
        return round(100 - self.height, 2)


@dataclass(frozen=True)
class Chart:
    since: datetime
    until: datetime
    bars: list[Bar]
    marks: list[tuple[float, Rollout]]


def latest(
    timeline: Timeline, visible: QuerySet[Resource], limit: int, among: Q | None = None
) -> list[Rollout]:
    """The latest changes to packages and Compositions, and the latest changes to other resources.

    Each of the two sets gets up to `limit` rollouts, so that neither hides the other. `among`
    narrows the second set to the resources that match, plus definitions and provider configs.
    """

    def of(*roles: Role) -> Q:
        return Q(resource_id__in=visible.filter(role__in=roles).values("id"))

    edits = timeline.changes.filter(type__in=(EntryType.SPEC, EntryType.REVISION))
    releases = of(Role.PACKAGE, Role.COMPOSITION)
    # One upgrade rewrites hundreds of definitions, so those are counted and not listed.
    others = edits.filter(among | of(Role.DEFINITION, Role.PROVIDER_CONFIG)) if among else edits
    found = [*_each(edits.filter(releases), limit), *_by_kind(others.exclude(releases), limit)]
    return sorted(found, key=lambda one: one.at, reverse=True)


def lead_up(
    problem: Problem,
    at_fault: QuerySet[Resource],
    timeline: Timeline,
    visible: QuerySet[Resource],
    limit: int,
) -> LeadUp | None:
    """What changed, in the platform or in the trees of the resources at fault, just before the
    problem began. None if the problem has no known start."""
    if problem.since is None:
        return None
    since = problem.since - BEFORE
    timeline = timeline.filter(cluster__in=problem.clusters)
    in_trees = Q(resource_id__in=tree.with_ancestors(at_fault.values_list("id", flat=True)))
    begins = timeline.begins()
    return LeadUp(
        latest(timeline.between(since, problem.since + AFTER), visible, limit, in_trees),
        around=(since, problem.since + BEFORE),
        unseen_before=begins if begins and begins > since else None,
    )


def _each(changes: QuerySet[Change], limit: int) -> list[Rollout]:
    return [
        Rollout(c.cluster, c.type, c.kind, c.at, c.at, 1, str(c.resource_id), c.name, c.message)
        for c in changes.order_by("-at", "-id")[:limit]
    ]


def _by_kind(changes: QuerySet[Change], limit: int) -> list[Rollout]:
    periods = changes.annotate(period=_period("at", ROLLOUT_SECONDS)).values(
        "cluster", "type", "kind", "period"
    )
    grouped = periods.annotate(
        first=Min("at"),
        last=Max("at"),
        number=Count("resource_id", distinct=True),
        one_id=Min(Cast("resource_id", TextField())),
        one_name=Min("name"),
        one_message=Max("message"),
        other_message=Min("message"),
    )
    return [
        Rollout(
            *(row["cluster"], row["type"], row["kind"], row["first"], row["last"]),
            *(row["number"], row["one_id"], row["one_name"]),
            row["one_message"] if row["one_message"] == row["other_message"] else "",
        )
        for row in grouped.order_by("-first", "one_id", "type")[:limit]
    ]


def chart(timeline: Timeline, rollouts: list[Rollout]) -> Chart | None:
    """A bar chart of failures over time, with a mark for each rollout. The axis spans the data and
    ignores the clock, so the chart changes only when the data does."""
    # One object that is dated centuries ahead would squeeze all the rest into a bar.
    past = timeline.conditions.filter(at__lt=Now() + timedelta(days=1))
    failures = past.filter(status="False").exclude(reason__in=NO_FAULT).order_by()
    ends = failures.aggregate(first=Min("at"), last=Max("at")).values()
    moments = [at for at in (*ends, *(one.at for one in rollouts)) if at]
    if not moments:
        return None
    first, last = min(moments), max(moments)
    step = max(1, math.ceil((last - first).total_seconds() / BARS))
    start, end = (int(moment.timestamp() // step) for moment in (first, last))
    slots = end - start + 1
    counted = failures.annotate(bar=_period("at", step)).values_list("bar").annotate(Count("id"))
    numbers = {int(bar): number for bar, number in counted.order_by("bar")}
    tallest = max(numbers.values(), default=1)

    def time(bar: int) -> datetime:
        return datetime.fromtimestamp(bar * step, UTC)

    def percent(bar: float) -> float:
        return round(100 * (bar - start) / slots, 2)

    bars = [
        Bar(
            time(bar),
            time(bar + 1) - timedelta(microseconds=1),
            number,
            percent(bar),
            round(min(85 / slots, 4), 2),
            round(max(4, 100 * number / tallest), 2),
        )
        for bar, number in numbers.items()
    ]
    marks = [(percent(one.at.timestamp() / step), one) for one in rollouts]
    return Chart(first, last, bars, marks)


def _period(field: str, seconds: int) -> Floor:
    return Floor(Cast(Extract(field, "epoch", tzinfo=UTC), FloatField()) / seconds)
