"""A resource's tree as indented lines, for templates/web/parts/tree.html."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from xplane_admin.analysis.choices import RANK, TREE_EDGES, Health, Role, worst
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries.graph import Graph, GraphEdge, GraphNode, cause_of
from xplane_admin.web.graph import collapse, labels

MAX_LINES = 20
"""How many resources are listed, besides the resource's owners and the way to its cause."""


@dataclass(frozen=True)
class TreeLine:
    """One resource, or a count of the siblings that are left out."""

    key: str
    depth: int
    label: str
    node: GraphNode | None = None
    state: str = ""
    tone: str = ""
    reason: str = ""
    mark: str = ""

    @property
    def indents(self) -> range:
        return range(self.depth)


def of(graph: Graph) -> list[TreeLine]:
    """The resource's owners, the resource, and all that it binds or composes. Empty if the resource
    stands alone."""
    tree = _Tree(graph)
    found = list(tree.lines(tree.top, 0))
    return found if len(found) > 1 else []


class _Tree:
    def __init__(self, graph: Graph) -> None:
        self._here = graph.nodes[0]
        assert self._here.resource, "a graph starts at a row"
        self._cause = cause_of(self._here.resource)
        self._nodes = {node.id: node for node in graph.nodes}
        lineage = self._lineage()
        self.top = lineage[-1]
        self._below: dict[UUID, list[GraphEdge]] = defaultdict(list)
        for edge in graph.edges:
            # The graph has only some of an owner's other children, so none of them is listed.
            is_aside = edge.source in lineage[1:] and edge.target not in lineage
            if edge.type in TREE_EDGES and edge.target != self.top and not is_aside:
                self._below[edge.source].append(edge)
        self._shown = {*lineage, *collapse.trail_to_cause(graph), *self._most_telling()}

    def lines(self, id: UUID, depth: int) -> Iterator[TreeLine]:
        node = self._nodes[id]
        state, tone = labels.state(node)
        mark = "This" if node is self._here else "Cause" if id == self._cause else ""
        reason = _reason(node.resource) if node.resource else ""
        yield TreeLine(str(id), depth, labels.title(node), node, state, tone, reason, mark)
        edges = {edge.target: edge for edge in self._below[id]}
        children = sorted((self._nodes[target] for target in edges), key=labels.title)
        for child in (child for child in children if child.id in self._shown):
            if edges[child.id].confirmed or not child.resource:
                yield from self.lines(child.id, depth + 1)
            elif node.resource and node.resource.role == Role.OTHER:
                # An operator also lists what it leaves behind, as Helm may a volume claim.
                is_apart = node.namespace and child.namespace not in ("", node.namespace)
                title = labels.title(child)
                why = "In another namespace" if is_apart else "Not owned"
                yield TreeLine(str(child.id), depth + 1, title, child, why, Health.NONE)
            else:
                title, why = labels.title(child), "It does not point back"
                yield TreeLine(str(child.id), depth + 1, title, child, why, Health.UNKNOWN)
        if rest := [child for child in children if child.id not in self._shown]:
            health = worst(map(_health, rest))
            how = "all healthy" if health == Health.HEALTHY else f"at worst {health}"
            yield TreeLine(f"rest-{id}", depth + 1, f"{len(rest)} more, {how}")

    def _lineage(self) -> list[UUID]:
        """The resource's id, its parent's, and so on up, as far as the user may see."""
        parents = {id: node.resource.parent_id for id, node in self._nodes.items() if node.resource}
        ids = [self._here.id]
        while (parent := parents[ids[-1]]) and parent in parents and parent not in ids:
            ids.append(parent)
        return ids

    def _most_telling(self) -> list[UUID]:
        """The least healthy resources below, and of equals the nearest. A parent is never healthier
        than its children, so it comes before them."""
        found, level = [], [self._here.id]
        while level:
            edges = [edge for id in level for edge in self._below[id]]
            found += sorted((self._nodes[edge.target] for edge in edges), key=labels.title)
            level = list({edge.target for edge in edges if edge.confirmed})
        return [node.id for node in sorted(found, key=lambda n: RANK[_health(n)])[:MAX_LINES]]


def _health(node: GraphNode) -> Health:
    row = node.resource
    return worst([row.tree_health, Health.HEALTHY]) if row and not row.stale else Health.UNKNOWN


def _reason(row: Resource) -> str:
    """What the resource itself says is wrong. A cause further down is on that resource's line."""
    if row.fault:
        return str(row.fault["message"])
    if row.health in collapse.NO_TROUBLE:
        # The demo's Deployments only seem to be available.
        simulated = (one for one in row.conditions if one.get("reason") == "Simulated")
        return next((one.get("message") or "" for one in simulated), "")
    unmet = (one for one in row.conditions if one.get("status") != "True")
    return next((one.get("message") or one.get("reason") or "" for one in unmet), "")
