"""Folds each large group of similar siblings into one item, and finds the trail to the cause."""

import hashlib
import heapq
from collections import defaultdict, deque
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from xplane_admin.analysis.choices import TREE_EDGES, Health
from xplane_admin.mirror.queries.graph import Graph, GraphEdge, GraphNode, cause_of

FOLD_FROM = 8
NO_TROUBLE: set[str] = {Health.HEALTHY, Health.NONE}


class Attachment(NamedTuple):
    """How an item is attached to its anchor, the neighbour nearer to the graph's own resource."""

    anchor: str
    type: str
    needed: bool  # whether the anchor needs the item, and not the reverse


@dataclass(frozen=True)
class GraphItem:
    """One node, or a fold of several that are alike in kind, state and place."""

    key: str
    nodes: list[GraphNode]
    attachment: Attachment | None = None
    opened_from: str = ""  # the key of the fold that would otherwise hold it
    below: list[GraphNode] = field(default_factory=list)
    """The healthy resources that a fold's members compose."""


@dataclass(frozen=True)
class CollapsedEdge:
    """All the graph's edges of one type between two items."""

    source: str
    target: str
    type: str
    links: list[GraphEdge]
    to_cause: bool


class CollapsedGraph(NamedTuple):
    items: list[GraphItem]
    edges: list[CollapsedEdge]


def fold(graph: Graph, trail: list[UUID], opened: Container[str] | None) -> CollapsedGraph:
    """Folds the graph, except for the nodes on `trail` and the folds whose keys are in `opened`.

    If `opened` is None, nothing is folded.
    """
    # Not in the graph's own order, which follows health: boxes should stay put as it changes.
    nodes = sorted(graph.nodes, key=_by_name)
    place = {node.id: index for index, node in enumerate(nodes)}
    links = sorted(
        graph.edges, key=lambda link: (place[link.source], place[link.target], link.type)
    )
    items: dict[str, GraphItem] = {}
    key_of: dict[UUID, str] = {}
    for level in _by_distance(graph.nodes[0].id, links):
        alike = defaultdict(list)
        for id in sorted(level, key=place.__getitem__):
            node, (anchor, type, needed) = nodes[place[id]], level[id]
            attachment = Attachment(key_of[anchor], type, needed) if anchor in key_of else None
            if (
                attachment
                and id not in trail
                and _is_folded_into(items[attachment.anchor], attachment, node)
            ):
                items[attachment.anchor].below.append(node)
                key_of[id] = attachment.anchor
            else:
                alike[attachment, id if id in trail else _similarity_key(node)].append(node)
        for (attachment, similarity), group in alike.items():
            key = hashlib.sha256(repr((attachment, similarity)).encode()).hexdigest()[:10]
            for item in _items(key, group, attachment, opened):
                items[item.key] = item
                key_of.update((node.id, item.key) for node in item.nodes)
    loose = [GraphItem(str(node.id), [node]) for node in nodes if node.id not in key_of]
    in_order = sorted([*items.values(), *loose], key=lambda item: place[item.nodes[0].id])
    return CollapsedGraph(in_order, _collapse_edges(links, key_of, trail))


def trail_to_cause(graph: Graph) -> list[UUID]:
    """The node ids from the graph's own resource to its cause. Empty if there is no cause.

    A path through resources with the same cause is preferred, since the cause spread along it.
    """
    start = graph.nodes[0].id
    causes = {node.id: cause_of(node.resource) if node.resource else None for node in graph.nodes}
    cause = causes[start]
    if cause is None or cause not in causes:
        return []
    hit = {id for id, its_cause in causes.items() if cause in (id, its_cause)}
    links = sorted(graph.edges, key=lambda link: link.type not in TREE_EDGES)
    through_hit = _path([link for link in links if link.target in hit], start, cause)
    # A cause that blocks a deletion depends on the resource, so no edge leads to that cause.
    return through_hit or _path(links, start, cause) or [start, cause]


def steps(trail: list[UUID], links: list[GraphEdge]) -> set[tuple[UUID, UUID]]:
    """The source and target of each link that the trail runs along."""
    linked = {(link.source, link.target) for link in links}
    return {step if step in linked else step[::-1] for step in pairwise(trail)}


def _path(links: list[GraphEdge], start: UUID, goal: UUID) -> list[UUID]:
    needs = defaultdict(list)
    for link in links:
        needs[link.source].append(link.target)
    paths, queue = {start: [start]}, deque([start])
    while queue:
        node = queue.popleft()
        if node == goal:
            return paths[node]
        for target in needs[node]:
            if target not in paths:
                paths[target] = [*paths[node], target]
                queue.append(target)
    return []


def _by_distance(start: UUID, links: list[GraphEdge]) -> list[dict[UUID, tuple[UUID, str, bool]]]:
    """Groups nodes by their distance from `start`, each with the neighbour it is attached to.

    Tree edges are followed first, so a node is attached to its parent and not to a sibling.
    """
    neighbours = defaultdict(list)
    for order, link in enumerate(links):
        neighbours[link.source].append((order, link.target, link.type, True))
        neighbours[link.target].append((order, link.source, link.type, False))
    levels: dict[int, dict[UUID, tuple[UUID, str, bool]]] = defaultdict(dict)
    reached = set()
    queue = [(0, 0, 0, start, (start, "", True))]
    while queue:
        detours, depth, _, node, attachment = heapq.heappop(queue)
        if node not in reached:
            reached.add(node)
            levels[depth][node] = attachment
            for order, other, type, needed in neighbours[node]:
                cost = detours + (type not in TREE_EDGES)
                heapq.heappush(queue, (cost, depth + 1, order, other, (node, type, needed)))
    return [levels[depth] for depth in sorted(levels)]


def _is_folded_into(anchor: GraphItem, attachment: Attachment, node: GraphNode) -> bool:
    row = node.resource
    if row is None or row.stale or not {row.health, row.tree_health} <= NO_TROUBLE:
        return False
    return len(anchor.nodes) > 1 and attachment.needed and attachment.type in TREE_EDGES


def _similarity_key(node: GraphNode) -> tuple[object, ...]:
    row = node.resource
    state = (row.health, row.tree_health, row.stale) if row else str(node.absent)
    return node.group, node.kind, state


def _items(
    key: str, group: list[GraphNode], attachment: Attachment | None, opened: Container[str] | None
) -> list[GraphItem]:
    foldable = len(group) >= FOLD_FROM
    if foldable and opened is not None and key not in opened:
        return [GraphItem(key, group, attachment)]
    return [GraphItem(str(node.id), [node], attachment, key if foldable else "") for node in group]


def _collapse_edges(
    links: list[GraphEdge], key_of: dict[UUID, str], trail: list[UUID]
) -> list[CollapsedEdge]:
    to_cause = {(str(source), str(target)) for source, target in steps(trail, links)}
    alike = defaultdict(list)
    for link in links:
        source, target = (key_of.get(end, str(end)) for end in (link.source, link.target))
        if source != target or link.source == link.target:
            alike[source, target, link.type].append(link)
    return [CollapsedEdge(*ends, group, ends[:2] in to_cause) for ends, group in alike.items()]


def _by_name(node: GraphNode) -> tuple[str, str, str, UUID]:
    return node.kind, node.namespace, node.name, node.id
