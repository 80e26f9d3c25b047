"""Splits failures into waves, and finds what changed before each among what it depends on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.fields.json import KT

from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.core import part_cache
from xplane_admin.mirror.models import Change, Resource
from xplane_admin.mirror.models.derived import GraphVersion
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.models.scope import access_scope_of
from xplane_admin.mirror.queries import (
    bursts,
    dependencies,
    platform_changes,
    problem_versions,
    problems,
    rollouts,
    tree,
)
from xplane_admin.mirror.queries.bursts import AFTER, Burst
from xplane_admin.mirror.queries.dependencies import Dependencies
from xplane_admin.mirror.queries.rollouts import Rollout
from xplane_admin.mirror.queries.timeline import AFFECTS_DEPENDENTS, Timeline

BEFORE = timedelta(hours=1)
"""How long before a failure a change is still a suspect."""
POLL = timedelta(minutes=10)
"""Failures this close together are one wave, unless something changed in between."""

MAX_CHANGES = 20
MAX_FOLLOWED = 50
"""Of a larger wave, only the dependencies of this many resources are looked at: its first ones."""


class Wave(NamedTuple):
    """Resources that began to fail at about one time, and what had changed, newest first."""

    since: datetime | None
    """None if no resource says when it began to fail. The changes are then the latest."""
    until: datetime | None
    number: int
    changes: list[Rollout]
    followed: int
    """How many of the resources the changes were looked up for."""


class WhatChanged(NamedTuple):
    waves: list[Wave]
    """The latest first."""
    later: list[Rollout]
    """What has changed since the resources began to fail, and is listed with no wave."""
    unseen_before: datetime | None
    """When the history begins, if that is too late for every change to have been seen."""

    @property
    def around(self) -> tuple[datetime, datetime] | None:
        """A period that holds every wave and its changes."""
        times = [at for wave in self.waves for at in (wave.since, wave.until) if at]
        return (min(times) - BEFORE, max(times) + BEFORE) if times else None


_NONE = WhatChanged([], [], None)


class _Start(NamedTuple):
    """The resources of a wave whose dependencies are followed, and their clusters."""

    ids: frozenset[UUID]
    clusters: frozenset[str]


@dataclass
class _Group:
    since: datetime | None
    until: datetime | None
    number: int
    followed: int = 0
    changes: set[int] = field(default_factory=set)


def of_resource(resource: Resource, timeline: Timeline, visible: QuerySet[Resource]) -> WhatChanged:
    """What changed before the failures in a resource's tree."""
    rows = visible.filter(id__in=tree.with_descendants(resource.id))
    # What is only being created or deleted has not failed.
    failing = problems.affected(rows)
    found = bursts.read(failing.annotate(part=F("cluster_id"))) if resource.cause else {}
    return _find(failing, bursts.split(found.values()), timeline, visible)


def of_problem(
    id: str, share: problems.Share, timeline: Timeline, visible: QuerySet[Resource]
) -> WhatChanged:
    """What changed before a problem's resources began to fail."""
    is_conflict = id == problems.SHARED_EXTERNAL
    at_fault = Q() if is_conflict else problems.counts_as_at_fault(visible, share)
    split = problem_versions.of_one(
        "waves",
        visible,
        id,
        share,
        lambda affected: bursts.read(affected.filter(at_fault)),
        bursts.split,
    )
    return _find(problems.members(visible, id, share), split, timeline, visible)


def _find(
    failing: QuerySet[Resource],
    split: list[Burst],
    timeline: Timeline,
    visible: QuerySet[Resource],
) -> WhatChanged:
    """`timeline` is the user's whole one."""
    if not (groups := [_Group(*burst) for burst in split]):
        return _NONE
    starts = []
    for group in groups:
        if group.since:
            rows = failing.filter(problem_since__range=(group.since, group.until))
        else:
            rows = failing.filter(problem_since=None)
        columns = rows.order_by("problem_since", "name", "id").values_list(
            "id", KT("cause__resource"), "cluster_id"
        )
        first = list(columns[:MAX_FOLLOWED])
        group.followed = len(first)
        ids = (one for id, cause, _ in first for one in (id, UUID(cause) if cause else id))
        starts.append(_Start(frozenset(ids), frozenset(cluster for *_, cluster in first)))
    clusters = {cluster for start in starts for cluster in start.clusters}
    needs = _needs(starts, clusters, visible)
    suspects = _suspects(needs, groups[0].since, timeline, visible)
    _assign(groups, needs, suspects)
    groups = _merge(groups)
    waves = [
        Wave(
            group.since,
            group.until,
            group.number,
            _rollouts(suspects, group.changes),
            group.followed,
        )
        for group in reversed(groups)
    ]
    if (began := waves[-1].since) is None:
        return WhatChanged(waves, [], None)
    listed = {id for group in groups for id in group.changes}
    later = rollouts.grouped(suspects.between(began).where_changes(~Q(id__in=listed)), MAX_CHANGES)
    begins = timeline.filter(cluster__in=clusters).begins()
    return WhatChanged(waves, later, begins if begins and begins > began - BEFORE else None)


def _rollouts(suspects: Timeline, ids: set[int]) -> list[Rollout]:
    return rollouts.grouped(suspects.where_changes(Q(id__in=ids)), MAX_CHANGES) if ids else []


def _needs(
    starts: list[_Start], clusters: set[str], visible: QuerySet[Resource]
) -> list[Dependencies]:
    """The dependencies of each wave. If the resources are many, those of a wave are kept until its
    first resources or the graph of its clusters change."""
    if sum(len(start.ids) for start in starts) < MAX_FOLLOWED:
        return dependencies.of([start.ids for start in starts], visible)
    stored = dict(GraphVersion.objects.filter(cluster__in=clusters).values_list())

    def load(changed: dict[_Start, list[str]]) -> dict[tuple[_Start, str], Dependencies]:
        needs = dependencies.of([start.ids for start in changed], visible)
        return {(start, changed[start][0]): one for start, one in zip(changed, needs, strict=True)}

    found = part_cache.read(
        ("needs", access_scope_of(visible)),
        # A part for each resource, so that the cache knows how much it holds.
        {
            start: dict.fromkeys(
                map(str, start.ids), hash(frozenset(map(stored.get, start.clusters)))
            )
            for start in starts
        },
        load,
        lambda _, parts: next(iter(parts.values()), Dependencies(set())),
    )
    return [found[start] for start in starts]


def _suspects(
    needs: Sequence[Dependencies],
    began: datetime | None,
    timeline: Timeline,
    visible: QuerySet[Resource],
) -> Timeline:
    """Every change to these dependencies that could have broken something. It may leave out those
    that were too long before the failures `began`."""
    trees = {id for one in needs for id in one.trees}
    others = {id for one in needs for id in one.others} - trees
    # Of thousands, few have changed, and every later query would carry all their ids.
    recent = Change.objects.filter(AFFECTS_DEPENDENTS, among("resource_id", trees | others))
    recent = recent.filter(at__gte=began - BEFORE) if began else recent
    types = set(recent.order_by().values_list("resource_id", "type").distinct())
    made = others & {id for id, type in types if type == EntryType.CREATED}
    changed = made | {id for id, type in types if type != EntryType.CREATED}
    platform = {id for one in needs for id in one.platform & changed}
    # For a MIN, PostgreSQL would walk the index by age until it met one of these.
    created = Resource.objects.filter(among("id", trees)).values_list("created_at", flat=True)
    oldest = min(filter(None, created), default=None) if made else None
    # What was already there when the resources were made is no change to them.
    is_new = among("resource_id", made) & Q(at__gt=oldest) if oldest else Q(pk__in=[])
    changes = timeline.changes.filter(among("resource_id", changed))
    both = replace(
        timeline, changes=changes, withheld=platform_changes.hidden(timeline, visible, platform)
    )
    return both.where_changes(AFFECTS_DEPENDENTS & (~Q(type=EntryType.CREATED) | is_new))


def _assign(groups: Sequence[_Group], needs: Sequence[Dependencies], suspects: Timeline) -> None:
    """Gives each group the changes to its own dependencies, from its own period."""
    periods = [
        (group.since - BEFORE, group.until + AFTER) if group.since and group.until else None
        for group in groups
    ]
    recent = Q()
    for ends in filter(None, periods):
        recent |= Q(at__range=ends)
    found = suspects.where_changes(recent)
    columns = "id", "resource_id", "at"
    rows = [*found.changes.values_list(*columns), *found.withheld.values_list(*columns)]
    for group, need, period in zip(groups, needs, periods, strict=True):
        about = need.trees | need.others
        group.changes = {
            id
            for id, resource, at in rows
            if resource in about and (not period or period[0] <= at <= period[1])
        }


def _merge(groups: Sequence[_Group]) -> list[_Group]:
    """Joins a group to the one before if it only continues it, as resources do that each notice one
    change at their next poll."""
    merged = [groups[0]]
    for group in groups[1:]:
        last = merged[-1]
        assert group.since
        assert last.until
        if group.changes <= last.changes and group.since - last.until <= POLL:
            last.until = group.until
            last.number += group.number
            last.followed += group.followed
        else:
            merged.append(group)
    return merged
