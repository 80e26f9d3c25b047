"""A dependency graph as boxes and arrows, ready for templates/web/parts/graph.html."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from itertools import pairwise
from uuid import UUID

from xplane_admin.analysis.terms import TREE_EDGES, Absent, EdgeType, Health, Role
from xplane_admin.mirror.graph import Graph, Link, Node
from xplane_admin.mirror.models import Resource
from xplane_admin.web import layout
from xplane_admin.web.templatetags.console import full_name, page_url, words

# A picture up to this wide is shrunk to fit its pane. A wider one scrolls, to stay readable.
COMPACT_WIDTH = 1300
COMPACT_HEIGHT = 480
# More arrows alike than this go without captions, which would only be clutter.
MAX_CAPTIONED = 4

_CAPTIONS: dict[str, str] = {
    EdgeType.PROVIDER_CONFIG: "provider",
    EdgeType.CONNECTION_SECRET: "writes",
}
_ABSENCES = {
    Absent.MISSING: "Does not exist",
    Absent.DELETED: "Deleted",
    Absent.UNSERVED: "Kind is not installed",
    Absent.FORBIDDEN: "Mirror may not list it",
    Absent.NOT_CHECKED: "Not checked",
    Absent.HIDDEN: "Hidden from you",
}


@dataclass(frozen=True)
class Box:
    id: UUID
    at: layout.Point
    kind: str
    name: str
    description: str
    state: str
    tone: str
    icon: str
    url: str  # nothing for a placeholder
    is_here: bool
    is_cause: bool


@dataclass(frozen=True)
class Line:
    route: layout.Route
    caption: str
    to_cause: bool
    broken: bool


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    boxes: list[Box]
    lines: list[Line]
    omitted: int

    box_width = layout.BOX_WIDTH
    box_height = layout.BOX_HEIGHT

    @property
    def compact(self) -> bool:
        return self.width <= COMPACT_WIDTH

    @property
    def large(self) -> bool:
        return not self.compact or self.height > COMPACT_HEIGHT

    @property
    def has_gap(self) -> bool:
        return any(box.tone == "stale" for box in self.boxes)

    @property
    def marks_cause(self) -> bool:
        return any(line.to_cause for line in self.lines)


def draw(graph: Graph, here: Resource, opened: object = ()) -> Picture:
    # Not in the graph's own order, which follows health: boxes should stay put as it changes.
    nodes = sorted(graph.nodes, key=lambda node: (node.kind, node.namespace, node.name, node.id))
    number = {node.id: index for index, node in enumerate(nodes)}
    links = sorted(graph.edges, key=lambda link: (number[link.source], number[link.target]))
    managed = {node.id for node in nodes if node.resource and node.resource.role == Role.MANAGED}
    arrows = tuple(_arrow(link, number, managed) for link in links)
    placed = layout.lay_out(len(nodes), arrows)

    cause = UUID(here.cause["resource"]) if here.cause else None
    trail = set(pairwise(_path(links, here.id, cause)))
    alike = Counter(map(_caption, links))
    absent = {node.id for node in nodes if node.absent}
    boxes = [
        _box(node, at, is_here=node.id == here.id, is_cause=node.id == cause)
        for node, at in zip(nodes, placed.boxes, strict=True)
    ]
    lines = [
        Line(
            route,
            _caption(link) if alike[_caption(link)] <= MAX_CAPTIONED else "",
            to_cause=(link.source, link.target) in trail,
            broken=link.target in absent or link.stale or not link.confirmed,
        )
        for link, route in zip(links, placed.routes, strict=True)
    ]
    boxes.sort(key=lambda box: box.at)  # the order in which Tab visits them
    return Picture(placed.width, placed.height, boxes, lines, graph.omitted)


def _caption(link: Link) -> str:
    if link.stale:
        return "replaced"
    if link.type == EdgeType.BINDS and not link.confirmed:
        return "points at"
    return _CAPTIONS.get(link.type, link.type.replace("_", " "))


def _arrow(link: Link, number: dict[UUID, int], managed: set[UUID]) -> layout.Arrow:
    # A class sits beside the resource made from it, which saves a whole column.
    beside = link.type == EdgeType.CLASS and link.source in managed
    return layout.Arrow(number[link.source], number[link.target], beside)


def _path(links: list[Link], start: UUID, goal: UUID | None) -> list[UUID]:
    """The shortest way along the arrows, through what is bound or composed if there is a tie."""
    needs = defaultdict(list)
    for link in sorted(links, key=lambda link: link.type not in TREE_EDGES):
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


def _box(node: Node, at: layout.Point, *, is_here: bool, is_cause: bool) -> Box:
    state, tone = _state(node)
    return Box(
        id=node.id,
        at=at,
        kind=_shorten(node.kind, 28),
        name=_shorten(node.name, 23),
        description=f"{node.kind} {full_name(node)}: {state}",
        state=state,
        tone=tone,
        icon="absent" if node.absent else tone,
        url=page_url(node.resource) if node.resource else "",
        is_here=is_here,
        is_cause=is_cause,
    )


def _state(node: Node) -> tuple[str, str]:
    """Its words and its tone."""
    row = node.resource
    if row is None:
        return _ABSENCES[node.absent or Absent.NOT_CHECKED], Health.UNKNOWN
    if row.stale:
        return "Stale" if row.health == Health.NONE else f"Stale, was {row.health}", "stale"
    return "Present" if row.health == Health.NONE else words(row.health), row.health


def _shorten(text: str, most: int) -> str:
    """Keeps both ends, since generated names differ only in their last few letters."""
    return text if len(text) <= most else f"{text[: most - 7]}…{text[-6:]}"
