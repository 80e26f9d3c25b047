"""The graph around a resource, as one user may see it. A walk makes a few queries per level."""

import uuid
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Case, Q, QuerySet, When

from xplane_admin.analysis.choices import (
    TREE_EDGES,
    UNDRAWN_EDGES,
    WIDE_EDGES,
    Absent,
    EdgeType,
    Health,
    Role,
)
from xplane_admin.analysis.references.absence import why_absent
from xplane_admin.mirror.models import Edge, Resource, ResourceKind
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.models.scope import access_scope_of
from xplane_admin.mirror.queries.crowds import Crowds, LeftOut
from xplane_admin.mirror.queries.dependents import WORST_FIRST

MAX_NEEDS = 500
MAX_DEPENDENTS = 200
MAX_DEPTH = 24
SPARE = 20
"""How many nodes a level still gets once a size limit is reached, so that one crowded level does
not hide the levels beyond."""

# The targets of these edges are shared. A walk goes past one only on the way to the cause.
_TO_SHARED = (
    *WIDE_EDGES,
    EdgeType.SELECTS,
    EdgeType.DEFINITION,
    EdgeType.PROVIDER,
    EdgeType.FUNCTION,
)
# A walk up from a team's resource follows only these edges. Any other edge leads through something
# shared to all of its users.
_TEAM_EDGES = (*TREE_EDGES, EdgeType.REFERENCE, EdgeType.USES)
_TEAM_ROLES = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)
# Any team may learn whether a cluster-scoped object of these roles exists.
_SHARED_ROLES = (Role.CLASS, Role.PROVIDER_CONFIG, Role.COMPOSITION, Role.DEFINITION, Role.PACKAGE)
# The columns that neither a picture nor REST shows of a node.
_UNSHOWN = (
    "object",
    "search_text",
    "analysis",
    "cause_text",
    "external_key",
    "external_place",
    "mirrored_at",
    "problem_since",
    "resource_version",
    "since",
    "top_id",
)
_REVEALS_NO_NAME = (Absent.WRAPPED, Absent.UNSERVED, Absent.NOT_ACTIVATED)


@dataclass(frozen=True)
class GraphNode:
    """A row, or else a placeholder whose `absent` says why there is none."""

    id: uuid.UUID
    group: str
    kind: str
    namespace: str
    name: str
    resource: Resource | None = None
    absent: Absent | None = None


@dataclass(frozen=True)
class GraphEdge:
    """From a dependent to what it needs.

    `confirmed` is false for a `binds` or `composes` edge that its target does not return.
    `stale` says that the reference names an earlier object of the target's name.
    `inferred` says how the target's kind was worked out, and is empty if the source states it.
    `ambiguous` says that another target is as likely. `field` is where the reference is written.
    """

    source: uuid.UUID
    target: uuid.UUID
    type: str
    confirmed: bool = True
    stale: bool = False
    field: str = ""
    inferred: str = ""
    ambiguous: bool = False


@dataclass(frozen=True)
class Graph:
    """The first node is the one asked about. `omitted` counts neighbours left out for size."""

    nodes: list[GraphNode] = field(default_factory=list)
    edges: list[GraphEdge] = field(default_factory=list)
    omitted: int = 0
    may_omit_more: bool = False
    """Several of its objects have thousands of dependents, so `omitted` is a lower bound."""


def around(resource: Resource, visible: QuerySet[Resource]) -> Graph:
    """The graph of all that a resource needs, and of what depends on the resource.

    One walk goes down and one goes up. Neither turns around, so a shared class or provider brings
    in none of its other users. Both stop at a hidden row, and at a reference that its target does
    not confirm. The size limits never leave out the cause or the resource's ancestors.
    """
    walk = _Walk(resource, visible)
    walk.down()
    walk.up()
    walk.add_cause()
    return walk.graph()


class _Step(NamedTuple):
    """What a walk needs of an edge."""

    source_id: uuid.UUID
    target_id: uuid.UUID
    type: str


class _Walk:
    def __init__(self, start: Resource, visible: QuerySet[Resource]) -> None:
        self._start = start
        self._cause = cause_of(start)
        self._scope = access_scope_of(visible)
        self._visible = visible.defer(*_UNSHOWN)
        self._rows = {start.id: start}
        self._unseen: set[uuid.UUID] = set()
        self._needs_left_out: set[uuid.UUID] = set()
        self._left_out = LeftOut(0, may_be_more=False)
        self._crowds = Crowds(start, self._visible)

    def down(self) -> None:
        walked: set[uuid.UUID] = set()
        level = {self._start.id}
        for depth in range(MAX_DEPTH + 1):
            walked |= level
            narrow = ~Q(type__in=WIDE_EDGES) | Q(source_id=self._start.id)
            edges = _steps(narrow, among("source", level))
            new = {edge.target_id for edge in edges} - self._rows.keys() - self._unseen
            room = max(MAX_NEEDS - len(self._rows) - len(self._unseen), SPARE)
            if new:
                self._add_targets(new, room if depth < MAX_DEPTH else 0)
            level = {edge.target_id for edge in edges if self._leads_down(edge)} - walked
            if not level:
                return

    def up(self) -> None:
        walked: set[uuid.UUID] = set()
        level = {self._start.id}
        room = MAX_DEPENDENTS
        above = self._start.parent_id
        is_cut_short = False
        for _ in range(MAX_DEPTH):
            walked |= level
            parents = [parent for id in level if (parent := self._rows[id].parent_id)]
            first = Case(When(id=above, then=0), When(among("id", parents), then=1), default=2)
            # Without `first`, an index gives the worst few of a shared object's many users.
            order = (first, *WORST_FIRST) if parents else WORST_FIRST
            most = max(room, SPARE)
            rows = list(
                self._crowds.not_shown(level, self._rows, parents, most).order_by(*order)[:most]
            )
            is_cut_short |= len(rows) == most
            room -= len(rows)
            self._rows.update((row.id, row) for row in rows)
            above = self._rows[above].parent_id if above in self._rows else None
            unwalked = self._rows.keys() - walked
            known = _steps(among("target_id", level), among("source", unwalked))
            level = {edge.source_id for edge in known if self._leads_up(edge)}
            if not level:
                break
        if is_cut_short or level:
            self._left_out = self._crowds.left_out(walked | level, self._rows)

    def add_cause(self) -> None:
        if self._cause and self._cause not in self._rows:
            self._rows.update((row.id, row) for row in self._visible.filter(id=self._cause))

    def graph(self) -> Graph:
        nodes = {
            row.id: GraphNode(row.id, row.group, row.kind, row.namespace, row.name, resource=row)
            for row in self._rows.values()
        }
        shown = self._rows.keys() | self._unseen
        found = _edges().filter(among("source", self._rows), among("target_id", shown))
        edges = list(
            found.order_by("source_id", "type", "target_kind", "target_name", "target_id", "field")
        )
        placeholders = self._placeholders([e for e in edges if e.target_id in self._unseen])
        if not self._scope.covers(self._start.cluster_id):
            edges = self._edges_for_team(edges, placeholders)
            placeholders = {edge: placeholders[edge] for edge in edges if edge in placeholders}
        for node in placeholders.values():
            nodes.setdefault(node.id, node)
        links = dict.fromkeys(self._link(edge, placeholders.get(edge)) for edge in edges)
        omitted = len(self._needs_left_out - shown) + self._left_out.number
        return Graph(list(nodes.values()), list(links), omitted, self._left_out.may_be_more)

    def _edges_for_team(self, edges: list[Edge], placeholders: dict[Edge, GraphNode]) -> list[Edge]:
        """Drops the edges that would reveal another team's objects: the hidden matches of a
        selector, and what a hidden Usage states."""
        hidden = {edge for edge, node in placeholders.items() if node.absent is Absent.HIDDEN}
        seen = Counter((e.source_id, e.field) for e in edges if e.searched and e not in hidden)
        stating = {edge.stated_by_id for edge in edges if edge.stated_by_id}
        known: set[uuid.UUID | None] = {None, *self._rows}
        if stating - known:
            known.update(self._visible.filter(id__in=stating).values_list("id", flat=True))
        kept = []
        for edge in edges:
            matches = seen[edge.source_id, edge.field] if edge.searched else 0
            if edge.stated_by_id not in known or (edge in hidden and matches):
                continue
            if edge.searched:
                edge.ambiguous &= matches > 1
                edge.inferred = "" if edge in hidden else edge.inferred
            kept.append(edge)
        return kept

    def _add_targets(self, ids: set[uuid.UUID], room: int) -> None:
        """Adds up to `room` of these targets to the graph. Healthy rows are left out first."""
        rows = list(self._visible.filter(among("id", ids)).order_by(*WORST_FIRST))
        unseen = ids - {row.id for row in rows}
        to_cause = [row.id for row in rows if row.id == self._cause]
        to_cause += [row.id for row in rows if self._leads_to_cause(row)][:1]
        unhealthy = [row.id for row in rows if row.tree_health not in (Health.HEALTHY, Health.NONE)]
        ranked = dict.fromkeys([*to_cause, *unhealthy, *sorted(unseen), *(row.id for row in rows)])
        kept = set(list(ranked)[:room])
        self._rows.update((row.id, row) for row in rows if row.id in kept)
        self._unseen |= unseen & kept
        self._needs_left_out |= ids - kept

    def _leads_to_cause(self, row: Resource) -> bool:
        return self._cause is not None and self._cause in (row.id, cause_of(row))

    def _leads_down(self, edge: _Step) -> bool:
        if not self._is_confirmed(edge):
            return False
        return edge.type not in _TO_SHARED or self._leads_to_cause(self._rows[edge.target_id])

    def _leads_up(self, edge: _Step) -> bool:
        if self._start.role in _TEAM_ROLES:
            return edge.type in _TEAM_EDGES and self._is_confirmed(edge)
        return edge.type not in WIDE_EDGES and self._is_confirmed(edge)

    def _is_confirmed(self, edge: Edge | _Step) -> bool:
        target = self._rows.get(edge.target_id)
        if target is None:
            return False
        return edge.type not in TREE_EDGES or target.parent_id == edge.source_id

    def _link(self, edge: Edge, placeholder: GraphNode | None) -> GraphEdge:
        target = self._rows.get(edge.target_id)
        return GraphEdge(
            edge.source_id,
            placeholder.id if placeholder else edge.target_id,
            edge.type,
            confirmed=edge.type not in TREE_EDGES or self._is_confirmed(edge),
            stale=target is not None and edge.target_uid not in ("", target.uid),
            field=edge.field,
            inferred=edge.inferred,
            ambiguous=edge.ambiguous,
        )

    def _placeholders(self, edges: list[Edge]) -> dict[Edge, GraphNode]:
        if not edges:
            return {}
        hidden = set(Resource.objects.filter(id__in=self._unseen).values_list("id", flat=True))
        kinds = ResourceKind.objects.with_staleness().filter(
            cluster_id=self._start.cluster_id, kind__in={edge.target_kind for edge in edges}
        )
        coverage = {(kind.group, kind.kind): kind.coverage for kind in kinds}
        shared = {(kind.group, kind.kind) for kind in kinds if kind.role in _SHARED_ROLES}
        nodes = {}
        for edge in edges:
            kind = edge.target_group, edge.target_kind
            id, namespace, name = edge.target_id, edge.target_namespace, edge.target_name
            deleting = self._rows[edge.source_id].health == Health.DELETING
            absent = why_absent(
                edge.type,
                coverage.get(kind),
                source_deleting=deleting,
                hint=edge.hint,
                namespace=namespace,
            )
            if id in hidden or not self._may_reveal_absence(edge, absent, is_shared=kind in shared):
                absent = Absent.HIDDEN
                if edge.searched:
                    # The source does not name it, so a selector would list other teams' resources.
                    id = uuid.uuid5(edge.source_id, f"{edge.type} {edge.field}")
                    kind, namespace = ("", ""), ""
                    name = edge.field.rpartition(".")[2] or "default"
            nodes[edge] = GraphNode(id, *kind, namespace, name, absent=absent)
        return nodes

    def _may_reveal_absence(self, edge: Edge, absent: Absent, *, is_shared: bool) -> bool:
        """Whether the user may learn that the target does not exist. If every absence were shown,
        `hidden` would reveal which names another team uses."""
        if self._scope.covers(self._start.cluster_id, edge.target_namespace):
            return True
        # No team can edit a cluster-scoped composite's references to probe for names.
        listed_for_them = edge.type in TREE_EDGES and not self._rows[edge.source_id].namespace
        platform = is_shared and not edge.target_namespace
        return listed_for_them or platform or absent in _REVEALS_NO_NAME


def _edges() -> QuerySet[Edge]:
    return Edge.objects.exclude(type__in=UNDRAWN_EDGES)


def _steps(*filters: Q) -> list[_Step]:
    return [_Step(*row) for row in _edges().filter(*filters).values_list(*_Step._fields)]


def cause_of(row: Resource) -> uuid.UUID | None:
    return uuid.UUID(row.cause["resource"]) if row.cause else None
