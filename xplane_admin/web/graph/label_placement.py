"""Places the arrows' captions so that they overlap no box and no other caption."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import product

from xplane_admin.web.graph.layout import Point, Rect

LINE_HEIGHT = 13
_LETTER_WIDTH = 6
_LETTERS = 12
"""As many as fit between two columns of boxes."""
_MAX_SHIFT = 160
"""A caption that stood further from its arrow would be taken for another's."""


def rows(caption: str) -> list[str]:
    return textwrap.wrap(caption, _LETTERS, break_long_words=False, break_on_hyphens=False)


def area(at: Point, caption: str) -> Rect:
    """The rectangle that a caption covers when the middle of its first row is at `at`."""
    wrapped = rows(caption)
    width = max(map(len, wrapped)) * _LETTER_WIDTH
    return Rect(at.x - width // 2, at.y - LINE_HEIGHT // 2, width, len(wrapped) * LINE_HEIGHT)


def place(captions: Iterable[tuple[Point, str]], boxes: Sequence[Rect] = ()) -> list[Point]:
    """The position of each caption.

    A caption moves down until it clears the earlier captions. If it then covers a box, it moves to
    the nearest free place instead.
    """
    taken: list[Rect] = []
    places = []
    for asked, caption in captions:
        at = asked
        for other in sorted(taken, key=lambda other: other.y):
            if (covered := area(at, caption)).overlaps(other):
                at = Point(at.x, at.y + other.bottom - covered.y)
        if any(map(area(at, caption).overlaps, boxes)):
            at = _nearest_free(asked, caption, [*boxes, *taken])
        places.append(at)
        taken.append(area(at, caption))
    return places


def _nearest_free(asked: Point, caption: str, obstacles: Sequence[Rect]) -> Point:
    """The free place nearest to `asked`. Only places that touch an obstacle need be tried."""
    own = area(asked, caption)
    around = Rect(
        own.x - _MAX_SHIFT,
        own.y - _MAX_SHIFT,
        own.width + 2 * _MAX_SHIFT,
        own.height + 2 * _MAX_SHIFT,
    )
    near = list(filter(around.overlaps, obstacles))
    xs = {0, *(one.x - own.right for one in near), *(one.right - own.x for one in near)}
    ys = {0, *(one.y - own.bottom for one in near), *(one.bottom - own.y for one in near)}
    shifts = sorted((x * x + y * y, Point(x, y)) for x, y in product(xs, ys))
    for distance, shift in shifts:
        moved = own.moved(shift)
        if distance > _MAX_SHIFT**2:
            break
        if moved.x >= 0 and moved.y >= 0 and not any(map(moved.overlaps, near)):
            return asked.moved(shift)
    return asked
