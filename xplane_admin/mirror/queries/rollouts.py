"""Changes as rollouts, and a chart of them against failures."""

import math
import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import orjson
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Exists, F, FloatField, Func, Max, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Floor, Now

from xplane_admin.analysis.choices import EdgeType, Role
from xplane_admin.analysis.objects.edits import ChangedField
from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.mirror.models import Edge, Resource
from xplane_admin.mirror.models.expressions import among_results
from xplane_admin.mirror.models.history import IS_EDIT, IS_FAILURE
from xplane_admin.mirror.queries.timeline import AFFECTS_DEPENDENTS, Timeline

BARS = 72
FIRST_READ = 500
PAUSE = timedelta(minutes=1)
MANY = 4
"""A change to the same fields of this many resources of one kind, with no `PAUSE` in between, is
one rollout. Any other change is a rollout of its own."""


class Rollout(NamedTuple):
    """A change to one resource, or the same change to `number` resources from `at` to `until`.

    For several resources, it names the first. Its message and values are theirs if all share them.
    """

    cluster: str
    type: str
    kind: str
    at: datetime
    resource_id: uuid.UUID | None
    namespace: str
    name: str
    message: str
    manager: str
    is_withheld: bool
    changed_fields: list[ChangedField]
    until: datetime
    number: int
    values_vary: bool
    """The resources got different values, and `changed_fields` has those of the first."""


_COLUMNS = Rollout._fields[: Rollout._fields.index("until")]
# Crossplane writes for each composite under another name, which ends in a hash.
_ALIKE = """cluster, type, kind, is_withheld, regexp_replace(manager, '/[0-9a-f]{64}$', ''),
    jsonb_path_query_array(changed_fields, '$[*].path')"""
_GROUPED = f"""
    WITH marked AS (
        SELECT *, coalesce(at - lag(at) OVER alike > %s::interval, true) starts
        FROM (ENTRIES) entry ({", ".join(_COLUMNS)}, place)
        WINDOW alike AS (PARTITION BY {_ALIKE} ORDER BY at, place)
    ), runs AS (
        SELECT *, count(*) FILTER (WHERE starts) OVER (ORDER BY {_ALIKE}, at, place) run FROM marked
    ), ranked AS (
        SELECT *, dense_rank() OVER (PARTITION BY run ORDER BY resource_id) nth FROM runs
    ), counted AS (
        SELECT *, min(at) OVER whole began, max(at) OVER whole until, max(nth) OVER whole number,
            min(coalesce(changed_fields::text, message)) OVER whole
                <> max(coalesce(changed_fields::text, message)) OVER whole varies
        FROM ranked WINDOW whole AS (PARTITION BY run)
    )
    SELECT {", ".join(_COLUMNS)}::text, until, number, varies, began FROM counted
    WHERE starts OR number < {MANY} ORDER BY at DESC, place DESC LIMIT %s
"""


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


def latest(timeline: Timeline, visible: QuerySet[Resource], limit: int) -> list[Rollout]:
    """The latest changes to packages and Compositions, and the latest changes to other resources.

    Each of the two sets gets up to `limit` rollouts, so that neither hides the other.
    """
    # A connection Secret is a resource's output, unless something else reads it.
    readers = Edge.objects.filter(
        Q(Exists(visible.filter(id=OuterRef("source_id")))) | Q(source__owner_namespace=""),
        target_id=OuterRef("resource_id"),
        type__in=(EdgeType.CREDENTIALS, EdgeType.SECRET),
    )
    is_read = ~Q(type=EntryType.SECRET) | Q(Exists(readers))
    edits = timeline.where_changes(IS_EDIT & is_read & AFFECTS_DEPENDENTS)
    releases = Resource.objects.filter(role__in=(Role.PACKAGE, Role.COMPOSITION))
    # Releases are few among the changes, so they are found by their objects.
    is_release = among_results("resource_id", releases.values("id"))
    is_other = ~Q(resource_id__in=releases.values("id"))
    found = (grouped(edits.where_changes(which), limit) for which in (is_release, is_other))
    return sorted((one for some in found for one in some), key=lambda one: one.at, reverse=True)


def grouped(timeline: Timeline, limit: int) -> list[Rollout]:
    """A timeline's latest changes as rollouts, newest first.

    It reads the newest changes only, and goes further back while a rollout may have begun earlier.
    """
    times = timeline.changes.order_by("-at").values_list("at", flat=True)
    size = FIRST_READ
    while since := next(iter(times[size : size + 1]), None):
        if times.filter(at__gt=since + PAUSE).exists():
            found = _grouped(timeline.between(since), limit)
            if len(found) == limit and all(began - since > PAUSE for _, began in found):
                return [one for one, _ in found]
        size *= 8
    return [one for one, _ in _grouped(timeline, limit)]


def _grouped(timeline: Timeline, limit: int) -> list[tuple[Rollout, datetime]]:
    """Pairs each rollout with the time at which its run of like changes began."""
    columns = [*(f"{name}_" for name in _COLUMNS), "order_"]
    first, *others = (rows.values_list(*columns) for rows in timeline.change_parts())
    try:
        entries, values = first.union(*others, all=True).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(_GROUPED.replace("ENTRIES", entries), [str(PAUSE), *values, limit])
        found = [(Rollout._make(row[:-1]), row[-1]) for row in cursor.fetchall()]
    return [(_decoded(one if one.number >= MANY else _single(one)), began) for one, began in found]


def _decoded(one: Rollout) -> Rollout:
    return one._replace(changed_fields=orjson.loads(str(one.changed_fields or "[]")))


def _single(one: Rollout) -> Rollout:
    return one._replace(until=one.at, number=1, values_vary=False)


def chart(timeline: Timeline, rollouts: list[Rollout]) -> Chart | None:
    """A bar chart of failures over time, with a mark for each rollout. The axis spans the data and
    ignores the clock, so the chart changes only when the data does."""
    # One object that is dated centuries ahead would squeeze all the rest into a bar.
    past = timeline.conditions.filter(at__lt=Now() + timedelta(days=1))
    failures = past.filter(IS_FAILURE).order_by()
    began = Coalesce("first_at", "at")
    ends = failures.aggregate(first=Min(began), last=Max("at")).values()
    moments = [at for at in (*ends, *(one.at for one in rollouts)) if at]
    if not moments:
        return None
    first, last = min(moments), max(moments)
    step = max(1, math.ceil((last - first).total_seconds() / BARS))
    start, end = (int(moment.timestamp() // step) for moment in (first, last))
    slots = end - start + 1
    spans = failures.values_list(_period(began, step), _period(F("at"), step))
    numbers = _spread(spans.annotate(Sum("count")))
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


def _spread(spans: Iterable[tuple[float, float, int]]) -> dict[int, int]:
    """Each bar's failures. Repeats have only a first and a last time, so they are spread evenly."""
    numbers: Counter[int] = Counter()
    for first, last, count in spans:
        bars = range(int(first), int(last) + 1)
        for place, bar in enumerate(bars):
            numbers[bar] += count * (place + 1) // len(bars) - count * place // len(bars)
    return dict(sorted((+numbers).items()))


def _period(field: F | Coalesce, seconds: int) -> Floor:
    # `Extract` gives a decimal number, which takes several times as long.
    epoch = Func(field, template="date_part('epoch', %(expressions)s)", output_field=FloatField())
    return Floor(epoch / seconds)
