"""The resources that refer to an object. A provider config may have half a million."""

import uuid
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum

from xplane_admin.analysis.choices import RANK, UNDRAWN_EDGES, EdgeType, Health
from xplane_admin.mirror.models import Edge, Resource
from xplane_admin.mirror.models.derived import COUNTED_EDGES, DependentCount
from xplane_admin.mirror.models.expressions import among, among_results, severity
from xplane_admin.mirror.models.resources import TIE_BREAKERS
from xplane_admin.mirror.models.scope import access_scope_of
from xplane_admin.mirror.queries import known_size

MANY = 2000
"""Fewer dependents than this are all read and sorted."""
WORST_FIRST = (severity("tree_health"), *TIE_BREAKERS)

_UNCOUNTED = [type for type in EdgeType if type not in (*UNDRAWN_EDGES, *COUNTED_EDGES)]


def of(targets: Collection[uuid.UUID], visible: QuerySet[Resource]) -> QuerySet[Resource]:
    """The resources that refer to any of these objects directly, each once."""
    edges = Edge.objects.filter(among("target_id", targets)).exclude(type__in=UNDRAWN_EDGES)
    return visible.filter(id__in=edges.values("source_id"))


def crowded(targets: Collection[uuid.UUID]) -> list[uuid.UUID]:
    """Those of these objects that have `MANY` dependents, the one with the most first."""
    counted = DependentCount.objects.filter(among("target_id", targets)).values("target_id")
    most = counted.annotate(total=Sum("number")).filter(total__gte=MANY).order_by("-total")
    return [one["target_id"] for one in most]


def numbers(targets: Collection[Resource], visible: QuerySet[Resource]) -> Counter[uuid.UUID]:
    """How many dependents each of these resources has."""
    scope = access_scope_of(visible)
    whole = [one.id for one in targets if scope.covers(one.cluster_id)]
    partly = [one.id for one in targets if not scope.covers(one.cluster_id)]
    stored = DependentCount.objects.filter(among("target_id", whole)).values_list("target_id")
    found = Counter(dict(stored.annotate(total=Sum("number"))))
    is_counted = Edge.objects.filter(
        target_id=OuterRef("target_id"), source=OuterRef("source"), type__in=COUNTED_EDGES
    )
    for edges in (
        Edge.objects.filter(among("target_id", whole), ~Exists(is_counted), type__in=_UNCOUNTED),
        Edge.objects.filter(among("target_id", partly)).exclude(type__in=UNDRAWN_EDGES),
    ):
        seen = edges.filter(source__in=visible.values("id")).values_list("target_id")
        found.update(dict(seen.annotate(number=Count("source", distinct=True))))
    return found


@dataclass(frozen=True)
class Dependents:
    """One resource's dependents, the least healthy first, as a lazy list for a paginator."""

    resource: Resource
    visible: QuerySet[Resource]

    @cached_property
    def healths(self) -> Counter[str]:
        """How many there are of each `tree_health`."""
        id = self.resource.id
        counted: Counter[str] = Counter()
        rows = of([id], self.visible)
        if access_scope_of(self.visible).covers(self.resource.cluster_id):
            stored = DependentCount.objects.filter(target_id=id)
            counted.update(dict(stored.values_list("tree_health", "number")))
            edges = Edge.objects.filter(target_id=id)
            is_counted = edges.filter(source=OuterRef("source"), type__in=COUNTED_EDGES)
            others = edges.filter(~Exists(is_counted), type__in=_UNCOUNTED)
            rows = self.visible.filter(among_results("id", others.values("source_id")))
        by_health = rows.exclude(id=id).order_by().values_list("tree_health")
        return counted + Counter(dict(by_health.annotate(number=Count("*"))))

    def __len__(self) -> int:
        return self.healths.total()

    def __getitem__(self, page: slice) -> list[Resource]:
        return list(self.visible.filter(among("id", self.ids(page))).order_by(*WORST_FIRST))

    def ids(self, page: slice) -> list[uuid.UUID]:
        if not len(self):
            return []
        rows = of([self.resource.id], self.visible).exclude(id=self.resource.id)
        if len(self) < MANY:
            return list(rows.order_by(*WORST_FIRST).values_list("id", flat=True)[page])
        # The counts say which healths the page has. An index gives each one's rows by name.
        found: list[uuid.UUID] = []
        start, stop = page.start or 0, page.stop
        for health in Health:
            number = self.healths[health]
            if (first := max(start, 0)) < (last := min(stop, number)):
                found += self._of_health(health, first, last)
            start, stop = start - number, stop - number
        return found

    def _of_health(self, health: Health, first: int, last: int) -> list[uuid.UUID]:
        rows = of([self.resource.id], self.visible).exclude(id=self.resource.id)
        # No edge leaves its cluster, and the index has the cluster: other rows cost no look-up.
        rows = rows.filter(cluster=self.resource.cluster_id)
        rows = rows.alias(rank=severity("tree_health")).filter(rank=RANK[health] + 1)
        return known_size.sliced(
            rows.order_by(*TIE_BREAKERS), self.healths[health], slice(first, last)
        )
