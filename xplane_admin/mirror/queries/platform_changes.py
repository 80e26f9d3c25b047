"""Adds to a timeline the changes to the platform that reached a team's resources."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.core import part_cache
from xplane_admin.mirror.models import Change, Edge, Resource
from xplane_admin.mirror.models.clusters import flag
from xplane_admin.mirror.models.derived import GraphVersion
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.models.scope import access_scope_of
from xplane_admin.mirror.queries import dependencies
from xplane_admin.mirror.queries.timeline import AFFECTS_DEPENDENTS, Timeline


class _Reach(NamedTuple):
    platform: set[UUID]
    """The platform's objects that some resources depend on."""
    named: set[UUID]
    """Those of them that the user's resources name."""
    oldest: datetime | None
    """When the first of the resources was created."""


def added_to(
    timeline: Timeline,
    visible: QuerySet[Resource],
    namespace: str = "",
    *,
    since: datetime | None = None,
) -> Timeline:
    """A user's whole timeline, or the part of it that one namespace owns, with the changes to the
    platform that those resources depend on. It leaves out such changes from before `since`."""
    if not namespace and access_scope_of(visible).covers():
        return timeline
    owned = visible.filter(owner_namespace=namespace) if namespace else visible
    # A grant on a whole cluster shows that cluster's platform already.
    whole = access_scope_of(visible).whole_clusters()
    resources = owned if namespace else owned.exclude(whole)
    found = _reached(resources, visible)
    oldest = found.oldest
    reached = AFFECTS_DEPENDENTS & ~Q(type=EntryType.CREATED)
    if oldest:
        reached &= Q(at__gt=oldest)
    if since:
        reached &= Q(at__gte=since)
    # Of thousands, few have changed, and every later query would carry all their ids.
    changes = Change.objects.filter(reached, among("resource_id", found.platform))
    changed = set(changes.values_list("resource_id", flat=True).distinct())
    found = found._replace(platform=changed, named=found.named & changed)
    own = timeline.filter(owner_namespace=namespace) if namespace else timeline
    shown = timeline.changes.filter(reached, among("resource_id", found.platform))
    return replace(
        own,
        changes=own.changes | shown if namespace else own.changes,
        withheld=hidden(timeline, visible, found.platform, found.named).filter(reached),
    )


def hidden(
    timeline: Timeline,
    visible: QuerySet[Resource],
    ids: Collection[UUID],
    named: Collection[UUID] | None = None,
) -> QuerySet[Change]:
    """The changes to these objects of the platform that a user's whole timeline lacks, for its
    `withheld`. An object is named only if one of the user's resources names it."""
    if access_scope_of(visible).covers():
        return Change.objects.none()
    about = among("resource_id", ids)
    # An object may have been a team's at the time. A Secret always has its namespace's name there.
    unowned = Change.objects.filter(about, Q(owner_namespace="") | Q(kind="Secret"))
    if named is None:
        is_named = Q(Exists(_stated(visible).filter(target_id=OuterRef("resource_id"))))
    else:
        is_named = among("resource_id", named)
    return unowned.exclude(id__in=timeline.changes.filter(about).values("id")).alias(
        is_named=flag(is_named)
    )


def _stated(visible: QuerySet[Resource]) -> QuerySet[Edge]:
    return Edge.objects.filter(source__in=visible.values("id"), stated_by=None, searched=False)


def _reached(resources: QuerySet[Resource], visible: QuerySet[Resource]) -> _Reach:
    """Follows the resources of each cluster again only after its graph has changed."""
    try:
        sql, values = resources.order_by().values("id").query.sql_with_params()
    except EmptyResultSet:
        return _Reach(set(), set(), None)
    scope = access_scope_of(visible)
    stored = GraphVersion.objects.values_list("cluster", "version")
    versions = {cluster: version for cluster, version in stored if scope.enters(cluster)}

    def load(changed: dict[str, list[str]]) -> dict[tuple[str, str], _Reach]:
        rows = resources.filter(cluster__in=changed[""]).order_by()
        ids = defaultdict(list)
        for cluster, id in rows.values_list("cluster_id", "id"):
            ids[cluster].append(id)
        if not ids:
            return {}
        oldest = dict(rows.values_list("cluster_id").annotate(at=Min("created_at")))
        needs = dependencies.of([*ids.values()], visible)
        stated = _stated(visible.filter(cluster__in=ids))
        platform = {id for one in needs for id in one.platform}
        named = platform.intersection(stated.values_list("target_id", flat=True).distinct())
        return {
            ("", cluster): _Reach(one.platform, one.platform & named, oldest.get(cluster))
            for cluster, one in zip(ids, needs, strict=True)
        }

    def merge(_: str, parts: dict[str, _Reach]) -> _Reach:
        return _Reach(
            {id for part in parts.values() for id in part.platform},
            {id for part in parts.values() for id in part.named},
            min((part.oldest for part in parts.values() if part.oldest), default=None),
        )

    question = ("platform", scope, sql, repr(values))
    return part_cache.read(question, {"": versions}, load, merge)[""]
