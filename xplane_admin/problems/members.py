"""Compares the problems' members with the mirror. PostgreSQL finds the difference, and only the
difference is read."""

import uuid
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple, TypeAlias

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.fields.json import KT

from xplane_admin.analysis.choices import Health
from xplane_admin.mirror.models import Baseline, Resource
from xplane_admin.mirror.models.derived import shard
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.models.scope import EVERYWHERE
from xplane_admin.mirror.queries import conflicts, problems
from xplane_admin.mirror.queries.problems import SHARED_EXTERNAL
from xplane_admin.problems.freshness import Freshness
from xplane_admin.problems.models import ProblemMember

Place: TypeAlias = tuple[str, str]
"""A cluster and an owner namespace."""

_COMPARED = ("problem", "owner_namespace", "analysis", "is_at_fault", "counts_in_share", "shard")
_COPIED = ("top_id", "group", "kind", "namespace", "name", "resource_version", *_COMPARED)


class Arrival(NamedTuple):
    """A member that is new or has changed. It is not saved, and has no share yet."""

    member: ProblemMember
    place: Place
    since: datetime | None


class Difference(NamedTuple):
    arrived: list[Arrival]
    departed: list[ProblemMember]


def present() -> QuerySet[ProblemMember]:
    return ProblemMember.objects.filter(left_at=None)


def in_other_problems(share_ids: Collection[uuid.UUID]) -> int:
    """How many resources that these shares hit have another problem, in the same team's share."""
    elsewhere = present().filter(
        resource_id=OuterRef("resource_id"),
        share__cluster=OuterRef("share__cluster"),
        share__owner_namespace=OuterRef("share__owner_namespace"),
    )
    hit = ProblemMember.objects.filter(share__in=share_ids, counts_in_share=True)
    others = elsewhere.exclude(share__in=share_ids)
    return hit.filter(Exists(others)).values("resource_id").distinct().count()


def still_failing(*, in_its_shard: bool = False) -> Q:
    """A filter for the members that the mirror gives the same problem.

    The grace period plays no part, because a rebuild can start that period over.
    """
    same = Resource.objects.exclude(problem="").filter(
        id=OuterRef("resource_id"),
        problem=OuterRef("problem"),
        owner_namespace=OuterRef("owner_namespace"),
    )
    if in_its_shard:
        return Q(Exists(same.alias(shard=shard()).filter(shard=OuterRef("shard"))))
    return Q(Exists(same))


def looks_recovered() -> Q:
    """A filter for the members that were healthy, or deleted, when the mirror last saw them."""
    healthy = Resource.objects.filter(id=OuterRef("resource_id"), tree_health=Health.HEALTHY)
    exists = Baseline.objects.filter(id=OuterRef("resource_id"), released_at=None)
    return Q(Exists(healthy) | ~Exists(exists))


def difference(freshness: Freshness, now: datetime, places: Q, also: str = "") -> Difference:
    """Who has joined and who has left, where the mirror can tell. `places` says which problems to
    compare in which clusters and shards. The problem `also` takes new members from stale rows."""
    everything = Resource.objects.within(EVERYWHERE)
    current = freshness.current_rows()
    affected = problems.affected_with_counts(everything).annotate(shard=shard())
    failing = affected.filter(places, current | Q(problem=also))
    changed = failing.values_list("id", *_COMPARED).difference(
        present().filter(places).values_list("resource_id", *_COMPARED)
    )
    arrived = _arrivals(failing.filter(among("id", [row[0] for row in changed])), now)
    known = present().filter(freshness.known_members())
    departed = list(known.exclude(problem=SHARED_EXTERNAL).filter(places, ~still_failing()))

    # A conflict is in no row, and belongs to whoever can see both of its sides.
    scopes = conflicts.visible_within(everything)
    columns = "resource_id", "share__cluster", "share__owner_namespace"
    stored = set(present().filter(problem=SHARED_EXTERNAL).values_list(*columns))
    found = {(id, *place) for id, place in scopes.items()}
    new = everything.filter(among("id", [row[0] for row in found - stored]))
    new = new.annotate(is_at_fault=Value(True), counts_in_share=Value(True), shard=shard())
    arrived += _conflicts(new if also == SHARED_EXTERNAL else new.filter(current), scopes, now)
    ended = among("resource_id", [row[0] for row in stored - found])
    departed += known.filter(ended, problem=SHARED_EXTERNAL)
    return Difference(arrived, departed)


def leave(departed: list[ProblemMember], arrived: list[Arrival], now: datetime) -> None:
    ProblemMember.objects.filter(id__in=[one.id for one in departed]).update(left_at=now)
    # A resource that only changed its owner must not count twice in the whole problem.
    staying = {(one.member.resource_id, one.member.problem) for one in arrived}
    handed_over = [one.id for one in departed if (one.resource_id, one.problem) in staying]
    ProblemMember.objects.filter(id__in=handed_over).update(is_at_fault=False)


def join(arrived: list[Arrival]) -> None:
    """Saves members that have been given their shares. One that returns keeps its `joined_at`."""
    ProblemMember.objects.bulk_create(
        [one.member for one in arrived],
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["share", "resource_id"],
        update_fields=[*_COPIED, "message", "left_at"],
    )


def _arrivals(rows: QuerySet[Resource], now: datetime) -> list[Arrival]:
    arrived = []
    for row in rows.values("id", "cluster", "problem_since", *_COPIED, error=KT("fault__message")):
        member = ProblemMember(
            resource_id=row["id"],
            cluster=row["cluster"],
            message=row["error"] or "",
            joined_at=now,
            **{name: row[name] for name in _COPIED},
        )
        arrived.append(
            Arrival(member, (member.cluster, member.owner_namespace), row["problem_since"])
        )
    return arrived


def _conflicts(
    rows: QuerySet[Resource], scopes: Mapping[uuid.UUID, Place], now: datetime
) -> list[Arrival]:
    members = [one.member for one in _arrivals(rows, now)]
    for member in members:
        member.problem, member.message = SHARED_EXTERNAL, ""
    return [Arrival(member, scopes[member.resource_id], None) for member in members]
