"""Finds and counts the dependents that a graph does not show, without reading a crowd of them."""

import functools
import uuid
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Q, QuerySet

from xplane_admin.analysis.choices import UNDRAWN_EDGES, Role
from xplane_admin.mirror.models import Edge, Resource
from xplane_admin.mirror.models.expressions import among, among_results
from xplane_admin.mirror.models.scope import access_scope_of
from xplane_admin.mirror.queries import dependents
from xplane_admin.mirror.queries.dependents import Dependents


class LeftOut(NamedTuple):
    number: int
    may_be_more: bool


class Crowds:
    def __init__(self, start: Resource, visible: QuerySet[Resource]) -> None:
        self._visible = visible
        is_shared = start.role not in (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)
        self._has_counts = is_shared and access_scope_of(visible).covers(start.cluster_id)
        self._dependents = functools.cache(lambda row: Dependents(row, visible))

    def not_shown(
        self,
        targets: set[uuid.UUID],
        shown: Mapping[uuid.UUID, Resource],
        parents: list[uuid.UUID],
        most: int,
    ) -> QuerySet[Resource]:
        """The targets' dependents that are not shown yet. Of a crowd, only `parents` and those that
        may be among the `most` worst."""
        rest = self._visible.filter(~among("id", shown))
        if not (crowded := self._among(targets)):
            return rest.filter(_refer_to(targets))
        ids = set(rest.filter(_refer_to(targets - set(crowded))).values_list("id", flat=True))
        edges = _edges().filter(among("source", parents), among("target_id", crowded))
        ids.update(edges.values_list("source", flat=True))
        for id in crowded:
            ids.update(self._dependents(shown[id]).ids(slice(most + len(shown))))
        return rest.filter(among("id", ids))

    def left_out(self, targets: set[uuid.UUID], shown: Mapping[uuid.UUID, Resource]) -> LeftOut:
        """Counts the largest crowd in full. Whom other crowds add, only a scan could tell."""
        crowded = self._among(targets)
        rest = self._visible.filter(~among("id", shown), _refer_to(targets - set(crowded)))
        if not crowded:
            return LeftOut(rest.count(), may_be_more=False)
        largest = shown[crowded[0]]
        edges = _edges().filter(target_id=largest.id).exclude(source=largest.id)
        others = set(rest.values_list("id", flat=True))
        known = edges.filter(among("source", others.union(shown))).values("source").distinct()
        number = len(self._dependents(largest)) - known.count() + len(others)
        return LeftOut(number, may_be_more=len(crowded) > 1)

    def _among(self, targets: set[uuid.UUID]) -> list[uuid.UUID]:
        return dependents.crowded(targets) if self._has_counts else []


def _refer_to(targets: set[uuid.UUID]) -> Q:
    """Reads the edges first. PostgreSQL expects too many of them, and would test every resource."""
    return among_results("id", _edges().filter(among("target_id", targets)).values("source_id"))


def _edges() -> QuerySet[Edge]:
    return Edge.objects.exclude(type__in=UNDRAWN_EDGES)
