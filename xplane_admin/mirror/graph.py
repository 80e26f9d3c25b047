"""Walks over the stored edges, as one user may see them. A walk makes a few queries per level."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Case, QuerySet, When

from xplane_admin.analysis.absence import Coverage, why_absent
from xplane_admin.analysis.terms import TREE_EDGES, Absent, Health
from xplane_admin.mirror.models import Edge, Resource, ResourceKind

MAX_NEEDS = 500
MAX_DEPENDENTS = 60

_RANK = Case(*(When(tree_health=health, then=rank) for rank, health in enumerate(Health)))
_WORST_FIRST = (_RANK, "kind", "namespace", "name", "id")


@dataclass(frozen=True)
class Node:
    """A row, or else a placeholder whose `absent` says why there is none."""

    id: uuid.UUID
    group: str
    kind: str
    namespace: str
    name: str
    resource: Resource | None = None
    absent: Absent | None = None


@dataclass(frozen=True)
class Link:
    """From a dependent to what it needs.

    `confirmed` is false for a `binds` or `composes` edge that its target does not return.
    `stale` says that the reference names an earlier object of the target's name.
    """

    source: uuid.UUID
    target: uuid.UUID
    type: str
    confirmed: bool = True
    stale: bool = False


@dataclass(frozen=True)
class Graph:
    """The first node is the one asked about. `omitted` counts neighbours left out for size."""

    nodes: list[Node] = field(default_factory=list)
    edges: list[Link] = field(default_factory=list)
    omitted: int = 0


def around(resource: Resource, visible: QuerySet[Resource]) -> Graph:
    """All that a resource needs, and what depends on it.

    Neither walk turns around, so a shared class or provider brings in none of its other users.
    Neither goes on past a hidden row, or past a pointer that its target does not confirm.
    """
    walk = _Walk(resource, visible)
    walk.down()
    walk.up()
    return walk.graph()


def dependents(resource: Resource, visible: QuerySet[Resource]) -> QuerySet[Resource]:
    """All that refers to a resource directly, each once, the least healthy first."""
    sources = Edge.objects.filter(target_id=resource.id).values("source_id")
    return visible.filter(id__in=sources).exclude(id=resource.id).order_by(*_WORST_FIRST)


def tree(resource: Resource, visible: QuerySet[Resource]) -> list[Resource]:
    """The resource itself, then all that it binds or composes, parents first."""
    found = {resource.id: resource}
    level = [resource]
    while level:
        children = visible.filter(parent_id__in=[row.id for row in level])
        level = [row for row in children.order_by("kind", "name", "id") if row.id not in found]
        found.update((row.id, row) for row in level)
    return list(found.values())


class _Walk:
    def __init__(self, start: Resource, visible: QuerySet[Resource]) -> None:
        self._start = start
        self._visible = visible.defer("object", "search_text")
        self._rows = {start.id: start}
        self._unseen: dict[uuid.UUID, Edge] = {}
        self._omitted = 0

    def down(self) -> None:
        walked: set[uuid.UUID] = set()
        level = {self._start.id}
        while level:
            walked |= level
            edges = _edges_from(level)
            new = {edge.target_id for edge in edges} - self._rows.keys() - self._unseen.keys()
            rows = list(self._visible.filter(id__in=new).order_by(*_WORST_FIRST))
            unseen = new - {row.id for row in rows}
            room = max(MAX_NEEDS - len(self._rows) - len(self._unseen), 0)
            # When something must go, it is the healthy rows, which come last.
            kept = set([*sorted(unseen), *(row.id for row in rows)][:room])
            self._omitted += len(new) - len(kept)
            self._rows.update((row.id, row) for row in rows if row.id in kept)
            self._unseen.update((e.target_id, e) for e in edges if e.target_id in unseen & kept)
            level = {edge.target_id for edge in edges if self._holds(edge)} - walked

    def up(self) -> None:
        walked: set[uuid.UUID] = set()
        level = {self._start.id}
        room = MAX_DEPENDENTS
        while level:
            walked |= level
            edges = Edge.objects.filter(target_id__in=level)
            users = self._visible.filter(id__in=edges.values("source_id"))
            users = users.exclude(id__in=list(self._rows))
            parents = [self._rows[id].parent_id for id in level]
            first = Case(When(id__in=[id for id in parents if id], then=0), default=1)
            rows = list(users.order_by(first, *_WORST_FIRST)[:room])
            if len(rows) == room:
                self._omitted += users.count() - room
            room -= len(rows)
            self._rows.update((row.id, row) for row in rows)
            known = edges.filter(source_id__in=list(self._rows))
            level = {edge.source_id for edge in known if self._holds(edge)} - walked

    def graph(self) -> Graph:
        nodes = [
            Node(row.id, row.group, row.kind, row.namespace, row.name, resource=row)
            for row in self._rows.values()
        ]
        shown = self._rows.keys() | self._unseen.keys()
        links = [self._link(edge) for edge in _edges_from(self._rows) if edge.target_id in shown]
        return Graph([*nodes, *self._placeholders()], links, self._omitted)

    def _holds(self, edge: Edge) -> bool:
        target = self._rows.get(edge.target_id)
        if target is None:
            return False
        return edge.type not in TREE_EDGES or target.parent_id == edge.source_id

    def _link(self, edge: Edge) -> Link:
        target = self._rows.get(edge.target_id)
        return Link(
            edge.source_id,
            edge.target_id,
            edge.type,
            confirmed=edge.type not in TREE_EDGES or self._holds(edge),
            stale=target is not None and edge.target_uid not in ("", target.uid),
        )

    def _placeholders(self) -> list[Node]:
        if not self._unseen:
            return []
        hidden = set(Resource.objects.filter(id__in=self._unseen).values_list("id", flat=True))
        kinds = ResourceKind.objects.with_staleness().filter(
            cluster_id=self._start.cluster_id,
            kind__in={edge.target_kind for edge in self._unseen.values()},
        )
        coverage = {
            (kind.group, kind.kind): Coverage(not kind.stale, kind.forbidden) for kind in kinds
        }
        nodes = []
        for id, edge in self._unseen.items():
            absent = why_absent(
                edge.type,
                coverage.get((edge.target_group, edge.target_kind)),
                source_deleting=self._rows[edge.source_id].health == Health.DELETING,
            )
            names = edge.target_group, edge.target_kind, edge.target_namespace, edge.target_name
            nodes.append(Node(id, *names, absent=Absent.HIDDEN if id in hidden else absent))
        return nodes


def _edges_from(sources: Iterable[uuid.UUID]) -> list[Edge]:
    edges = Edge.objects.filter(source_id__in=list(sources))
    return list(edges.order_by("source_id", "type", "target_kind", "target_name", "target_id"))
