"""How each arrow of a picture looks, and what it says."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

from xplane_admin.analysis.choices import TREE_EDGES
from xplane_admin.mirror.queries.graph import GraphEdge, GraphNode
from xplane_admin.web.graph import label_placement, labels, layout
from xplane_admin.web.graph.collapse import CollapsedEdge, GraphItem
from xplane_admin.web.graph.grouping import Frame, GroupedEdge, GroupedGraph

# If more arrows than this share a caption, the caption shows only on hover.
MAX_CAPTIONED = 2
# An arrow that concerns more of a frame's boxes than this gives their number instead.
MAX_BRANCHES = 3


@dataclass(frozen=True)
class Line:
    route: layout.ArrowPath
    caption: str
    caption_at: layout.Point
    field: str  # the last step of its path, for a single reference
    description: str
    classes: str
    to_cause: bool
    # The keys of the boxes that it joins.
    sources: str
    targets: str
    # SVG paths within a frame: from the boxes that it leaves, and on to those that it reaches.
    tails: tuple[str, ...] = ()
    heads: tuple[str, ...] = ()

    @property
    def pointed(self) -> tuple[str, ...]:
        """The paths that end in an arrowhead."""
        return self.heads or (self.route.path,)

    @property
    def caption_rows(self) -> list[tuple[int, str]]:
        """Each row of the caption, with its y coordinate."""
        rows = enumerate(label_placement.rows(self.caption))
        return [(self.caption_at.y + n * label_placement.LINE_HEIGHT, row) for n, row in rows]

    @property
    def shows_caption(self) -> bool:
        """Whether the caption is visible without hovering. graph.css has the same rule."""
        flags = self.classes.split()
        return "terse" not in flags or self.to_cause or "ambiguous" in flags


class _Placed(NamedTuple):
    at: dict[str, layout.Rect]
    items: dict[str, GraphItem]
    frames: dict[str, Frame]
    nodes: dict[UUID, GraphNode]


def lines(
    grouped: GroupedGraph,
    routes: list[layout.ArrowPath],
    at: dict[str, layout.Rect],
    items: dict[str, GraphItem],
    nodes: dict[UUID, GraphNode],
) -> list[Line]:
    """The lines of a picture, with their captions placed, in drawing order."""
    placed = _Placed(at, items, {frame.key: frame for frame in grouped.frames}, nodes)
    alike = Counter(_caption_word(arrow) for arrow in grouped.drawn)
    drawn = [
        _drawn_line(arrow, route, placed, terse=alike[_caption_word(arrow)] > MAX_CAPTIONED)
        for arrow, route in zip(grouped.drawn, routes, strict=True)
    ]
    shown = {index: line for index, line in enumerate(drawn) if line.shows_caption}
    boxes = [*(at[key] for key in items), *(layout.heading_of(at[key]) for key in placed.frames)]
    places = label_placement.place(
        ((line.caption_at, line.caption) for line in shown.values()), boxes
    )
    for index, place in zip(shown, places, strict=True):
        drawn[index] = replace(drawn[index], caption_at=place)
    for edge in grouped.on_demand:
        route = layout.direct(at[edge.source], at[edge.target])
        arrow = GroupedEdge(edge.source, edge.target, [edge])
        drawn.append(_line(arrow, route, nodes, {"on-demand": True}))
    return sorted(drawn, key=lambda line: line.to_cause)  # drawn last, so on top


def _drawn_line(
    arrow: GroupedEdge, route: layout.ArrowPath, placed: _Placed, *, terse: bool
) -> Line:
    """Builds the line for an arrow that is always drawn.

    An arrow that ends at a frame or a fold seems to mean every member. An arrow that means only
    some members branches on to their boxes, or else its caption gives their number.
    """
    targets = {edge.target for edge in (*arrow.edges, *arrow.hidden)}
    sources = {edge.source for edge in arrow.edges}
    if route == layout.direct(placed.at[arrow.source], placed.at[arrow.target]):
        # Other arrows meet at the middle of the frame, so aim level with this arrow's own boxes.
        ends = (arrow.source, sources), (arrow.target, targets)
        route = layout.direct(*(_level_with(end, keys, placed) for end, keys in ends))
    heads = _branches(arrow.target, targets, route.points[-1], placed)
    tails = _branches(arrow.source, sources, route.points[0], placed)
    share = _coverage_note(arrow, targets if heads else None, placed)
    line = _line(arrow, route, placed.nodes, {"terse": terse and not share})
    return replace(line, caption=f"{line.caption} {share}".strip(), tails=tails, heads=heads)


def _level_with(end: str, keys: set[str], placed: _Placed) -> layout.Rect:
    """The rectangle to aim an arrow at: a frame's band level with its first box, or all of it."""
    if end not in placed.frames or len(keys) > MAX_BRANCHES:
        return placed.at[end]
    first = min((placed.at[key] for key in keys), key=lambda box: box.y)
    return placed.at[end]._replace(y=first.y, height=first.height)


def _branches(end: str, keys: set[str], entry: layout.Point, placed: _Placed) -> tuple[str, ...]:
    frame = placed.frames.get(end)
    if not frame or len(keys) > MAX_BRANCHES:
        return ()
    boxes = [placed.at[item.key] for item in (*frame.items, *frame.secrets)]
    corners = [layout.branch(placed.at[end], entry, placed.at[key], boxes) for key in sorted(keys)]
    paths = tuple(f"M{' L'.join(map(str, points))}" for points in corners if points)
    return paths if len(paths) == len(corners) else ()


def _coverage_note(arrow: GroupedEdge, reached: set[str] | None, placed: _Placed) -> str:
    """A caption suffix such as "(2 of 9)", if the arrow means only some of its target's members."""
    if frame := placed.frames.get(arrow.target):
        apparent = [placed.items[key] for key in reached] if reached else frame.items
    else:
        apparent = [placed.items[arrow.target]]
    meant = {link.target for link in _links([*arrow.edges, *arrow.hidden])}
    members = {node.id for item in apparent for node in item.nodes}
    if members <= meant:
        return ""
    if not meant <= members:
        members |= meant | {node.id for item in apparent for node in item.below}
    return f"({len(meant)}\N{NO-BREAK SPACE}of\N{NO-BREAK SPACE}{len(members)})"


def _line(
    arrow: GroupedEdge,
    route: layout.ArrowPath,
    nodes: dict[UUID, GraphNode],
    flags: dict[str, bool],
) -> Line:
    links = _links(arrow.edges)
    to_cause = arrow.to_cause and "on-demand" not in flags
    flags = flags | {
        "to-cause": to_cause,
        "many": len(links) > 1 or bool(arrow.hidden),
        "broken": all(nodes[k.target].absent or k.stale or not k.confirmed for k in links),
        "inferred": any(link.inferred for link in links),
        "ambiguous": any(link.ambiguous for link in links),
    }
    edges = arrow.edges if arrow.is_exact else []
    return Line(
        route,
        caption=_caption(arrow),
        caption_at=route.label,
        field=labels.field(links[0]) if len(links) == 1 else "",
        description=labels.tooltip([_describe(link, nodes) for link in links]),
        classes=" ".join(name for name, is_set in flags.items() if is_set),
        to_cause=to_cause,
        sources=" ".join(dict.fromkeys(edge.source for edge in edges)),
        targets=" ".join(dict.fromkeys(edge.target for edge in edges)),
    )


def _caption_word(arrow: GroupedEdge) -> str:
    links = _links(arrow.edges)
    doubts = sorted({labels.doubt(link) for link in links} - {""})
    verbs = {labels.verb(link) for link in links}
    return doubts[0] if doubts else verbs.pop() if len(verbs) == 1 else arrow.type.replace("_", " ")


def _caption(arrow: GroupedEdge) -> str:
    count = len(_links([*arrow.edges, *arrow.hidden]))
    # A frame or a fold says itself how many are composed.
    if count == 1 or arrow.type in TREE_EDGES:
        return _caption_word(arrow)
    return f"{_caption_word(arrow)} \N{MULTIPLICATION SIGN}{count}"


def _describe(link: GraphEdge, nodes: dict[UUID, GraphNode]) -> str:
    source, target = (labels.title(nodes[end]) for end in (link.source, link.target))
    notes = filter(
        None, [labels.verb(link), labels.printable(link.field), labels.explain_doubt(link)]
    )
    return f"{source} → {target} ({'; '.join(notes)})"


def _links(edges: list[CollapsedEdge]) -> list[GraphEdge]:
    return [link for edge in edges for link in edge.links]
