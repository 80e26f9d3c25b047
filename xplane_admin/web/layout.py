"""Places boxes and routes arrows with Graphviz.

Graphviz is given only the shape of a graph: numbered boxes of one size. No text from a cluster
reaches it, no font is needed, and a change of name or health reuses the cached layout.
"""

import functools
import threading
from dataclasses import dataclass
from typing import NamedTuple

import pygraphviz

BOX_WIDTH = 196
BOX_HEIGHT = 64
_MARGIN = 4
_POINTS_PER_INCH = 72

# Graphviz keeps its state in globals, including while it builds and frees a graph.
_graphviz = threading.Lock()


class Arrow(NamedTuple):
    source: int
    target: int
    label_width: int
    beside: bool = False  # its ends may share a column


class Point(NamedTuple):
    x: int
    y: int


class Route(NamedTuple):
    path: str
    label: Point


@dataclass(frozen=True)
class Layout:
    """In SVG's coordinates. Boxes (top left corners) and routes are in the order given."""

    width: int
    height: int
    boxes: tuple[Point, ...]
    routes: tuple[Route, ...]


@functools.lru_cache(maxsize=256)
def lay_out(boxes: int, arrows: tuple[Arrow, ...]) -> Layout:
    with _graphviz:
        graph = pygraphviz.AGraph(string=_dot(boxes, arrows))
        try:
            graph.layout("dot")
            return _read(graph, boxes)
        finally:
            graph.close()


def _dot(boxes: int, arrows: tuple[Arrow, ...]) -> str:
    width, height = BOX_WIDTH / _POINTS_PER_INCH, BOX_HEIGHT / _POINTS_PER_INCH
    lines = [
        "rankdir=LR; ranksep=0.3; nodesep=0.25",
        f'node [shape=box, fixedsize=true, label="", width={width}, height={height}]',
        "edge [arrowsize=0.6]",
        *(str(box) for box in range(boxes)),
    ]
    for index, arrow in enumerate(arrows):
        size = f'fixedsize="true" width="{arrow.label_width}" height="14"'
        label = f'<<table border="0" {size}><tr><td></td></tr></table>>'
        ends = "minlen=0" if arrow.beside else "tailport=e, headport=w"
        lines.append(f"{arrow.source} -> {arrow.target} [id={index}, label={label}, {ends}]")
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _read(graph: pygraphviz.AGraph, boxes: int) -> Layout:
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return Point(round(x - left) + _MARGIN, round(top - y) + _MARGIN)

    def route(edge: pygraphviz.Edge) -> Route:
        # "e,TIP START CONTROL CONTROL END ...": cubic curves that stop short of the arrow's tip.
        tip, start, *curves = (f"{p.x},{p.y}" for p in map(point, edge.attr["pos"].split()))
        return Route(f"M{start} C{' '.join(curves)} L{tip}", point(edge.attr["lp"]))

    centres = [point(graph.get_node(box).attr["pos"]) for box in range(boxes)]
    edges = sorted(graph.edges(keys=False), key=lambda edge: int(edge.attr["id"]))
    return Layout(
        width=round(right - left) + 2 * _MARGIN,
        height=round(top - bottom) + 2 * _MARGIN,
        boxes=tuple(Point(x - BOX_WIDTH // 2, y - BOX_HEIGHT // 2) for x, y in centres),
        routes=tuple(route(edge) for edge in edges),
    )
