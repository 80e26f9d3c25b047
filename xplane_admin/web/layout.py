"""Places boxes and routes arrows with Graphviz.

Graphviz is given only the shape of a graph: numbered boxes of one size. No text from a cluster
reaches it, no font is needed, and a change of name or health reuses the cached layout.
"""

import functools
import threading
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import pygraphviz

BOX_WIDTH = 196
BOX_HEIGHT = 64
_COLUMN_GAP = 72
_ROW_GAP = 24
_MARGIN = 4
_POINTS_PER_INCH = 72

# Graphviz keeps its state in globals, including while it builds and frees a graph.
_graphviz = threading.Lock()


class Arrow(NamedTuple):
    source: int
    target: int
    beside: bool = False  # its ends may share a column


class Point(NamedTuple):
    x: int
    y: int

    def __str__(self) -> str:
        return f"{self.x},{self.y}"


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
            return _read(graph, boxes, arrows)
        finally:
            graph.close()


def _dot(boxes: int, arrows: tuple[Arrow, ...]) -> str:
    width, height, column_gap, row_gap = (
        size / _POINTS_PER_INCH for size in (BOX_WIDTH, BOX_HEIGHT, _COLUMN_GAP, _ROW_GAP)
    )
    lines = [
        f"rankdir=LR; ranksep={column_gap}; nodesep={row_gap}",
        f'node [shape=box, fixedsize=true, label="", width={width}, height={height}]',
        "edge [arrowsize=0.6]",
        *(str(box) for box in range(boxes)),
        *(
            f"{source} -> {target} [id={index}, minlen={0 if beside else 1}]"
            for index, (source, target, beside) in enumerate(arrows)
        ),
    ]
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _read(graph: pygraphviz.AGraph, count: int, arrows: tuple[Arrow, ...]) -> Layout:
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return Point(round(x - left) + _MARGIN, round(top - y) + _MARGIN)

    centres = (point(graph.get_node(box).attr["pos"]) for box in range(count))
    boxes = tuple(Point(x - BOX_WIDTH // 2, y - BOX_HEIGHT // 2) for x, y in centres)
    splines = {int(edge.attr["id"]): edge.attr["pos"] for edge in graph.edges()}
    between = Counter(arrow[:2] for arrow in arrows)
    routes = []
    for index, (source, target, _) in enumerate(arrows):
        next_column = 0 < boxes[target].x - boxes[source].x < 2 * BOX_WIDTH
        if next_column and between[source, target] == 1:
            routes.append(_across_gap(boxes[source], boxes[target]))
        else:
            routes.append(_along([point(text) for text in splines[index].split()]))
    width, height = round(right - left), round(top - bottom)
    return Layout(width + 2 * _MARGIN, height + 2 * _MARGIN, boxes, tuple(routes))


def _across_gap(source: Point, target: Point) -> Route:
    """Nothing stands between two columns, and even curves read better than Graphviz's fans."""
    start = Point(source.x + BOX_WIDTH, source.y + BOX_HEIGHT // 2)
    tip = Point(target.x, target.y + BOX_HEIGHT // 2)
    x = (start.x + tip.x) // 2
    return _along([tip, start, Point(x, start.y), Point(x - 6, tip.y), Point(tip.x - 6, tip.y)])


def _along(spline: list[Point]) -> Route:
    """In Graphviz's order: the arrow's tip, the start, then cubic curves that stop short of it."""
    tip, *points = spline
    before, after = points[(len(points) - 1) // 2], points[len(points) // 2]
    x, y = (before.x + after.x) // 2, (before.y + after.y) // 2
    # A caption would hide most of a short, straight arrow, so there it stands aside.
    if abs(tip.x - points[0].x) < 8:
        x += 22
    elif abs(tip.y - points[0].y) < 24:
        y -= 9
    return Route(f"M{points[0]} C{' '.join(map(str, points[1:]))} L{tip}", Point(x, y))
