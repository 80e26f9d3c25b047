"""Groups failures by when they began, in a form that can be merged part by part."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries.problem_versions import PART

AFTER = timedelta(seconds=5)
"""Clocks differ, and a deletion is timed when the mirror sees it."""
MAX_WAVES = 6

_BURSTS = """
    SELECT part, min(since), max(since), count(*) FROM (
        SELECT *, count(*) FILTER (WHERE starts) OVER (PARTITION BY part ORDER BY since) burst
        FROM (
            SELECT *, since - lag(since) OVER (PARTITION BY part ORDER BY since) > %s starts
            FROM ({failing}) failure (part, since)
        ) marked
    ) numbered GROUP BY part, burst, since IS NULL
"""


class Burst(NamedTuple):
    """Failures with no pause longer than `AFTER` between them, or those that have no date."""

    since: datetime | None
    until: datetime | None
    number: int


def read(failing: QuerySet[Resource]) -> dict[str, list[Burst]]:
    """The bursts in each `part` of the rows."""
    try:
        sql, values = failing.order_by().values_list(PART, "problem_since").query.sql_with_params()
    except EmptyResultSet:
        return {}
    found = defaultdict(list)
    with connection.cursor() as cursor:
        given: list[Any] = [AFTER, *values]
        cursor.execute(_BURSTS.format(failing=sql), given)
        for part, *burst in cursor.fetchall():
            found[part].append(Burst(*burst))
    return found


def split(parts: Iterable[list[Burst]]) -> list[Burst]:
    """Joins the parts' bursts into waves, oldest first, with the longest pauses between them."""
    bursts = [burst for part in parts for burst in part]
    joined: list[tuple[datetime, datetime, int]] = []
    for since, until, number in sorted((a, b, n) for a, b, n in bursts if a and b):
        if joined and since - joined[-1][1] <= AFTER:
            first, last, before = joined.pop()
            joined.append((first, max(last, until), before + number))
        else:
            joined.append((since, until, number))
    undated = sum(burst.number for burst in bursts if not burst.since)
    if not joined:
        return [Burst(None, None, undated)] if undated else []
    pauses = ((b[0] - a[1], place) for place, (a, b) in enumerate(pairwise(joined), 1))
    cuts = sorted(place for _, place in heapq.nlargest(MAX_WAVES - 1, pauses))
    *waves, latest = (
        Burst(joined[a][0], joined[b - 1][1], sum(number for *_, number in joined[a:b]))
        for a, b in pairwise([0, *cuts, len(joined)])
    )
    return [*waves, latest._replace(number=latest.number + undated)]
