"""Pages of resources, for the console and REST alike."""

from functools import cached_property
from typing import Any

from django.core.paginator import Page

from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.models import Resource, ResourceQuerySet
from xplane_admin.mirror.models.expressions import among, among_results
from xplane_admin.mirror.queries import counting, ordering
from xplane_admin.mirror.queries.ordering import Position, SortedRows

_MAX_PAGE = 10**8
"""Past this, an offset may not fit in PostgreSQL's integers."""


class IdsFirst(Paginator[Any]):
    """A paginator that finds a page's ids first, often from an index alone, and then reads only
    those rows. `total` is the number of rows, if the caller knows it."""

    def __init__(self, rows: Any, per_page: int, total: int | None = None) -> None:
        super().__init__(rows, per_page)
        self._total = total
        self._resources = rows if isinstance(rows, ResourceQuerySet) else None
        self.sorted = SortedRows.of(rows) if isinstance(rows, ResourceQuerySet) else None
        self.is_counted = True
        """If not, `count` only says that there are at least so many rows."""
        self.last: Position | None = None
        """Of the last row of the page that was read, if another page follows."""
        self._read_ahead: dict[int, list[Position]] = {}

    def expect(self, number: int) -> None:
        """Counts the rows and finds page `number` in one pass, if counting has to read them."""
        rows = self._resources
        if rows is None or not self.sorted or self._total is not None:
            return
        if (counted := counting.tallied(rows)) is not None:
            self._total = counted.total()
        elif number < _MAX_PAGE and not rows.query.distinct:  # a window counts before DISTINCT
            start = (number - 1) * self.per_page
            self._read_ahead[number], self._total = self.sorted.counted(start, self.per_page + 1)

    @cached_property
    def count(self) -> int:
        if self._total is not None:
            return self._total
        if self._resources is None:
            return super().count
        if (counted := counting.tallied(self._resources)) is not None:
            return counted.total()
        number = self._resources.count()
        if self.sorted and number > ordering.FEW:
            # Sorting the matches costs about what counting them did. A scan in order could read
            # all the other rows first, as for names that begin with a late letter.
            self.sorted.sorts_up_to = max(counting.count(Resource.objects.all()) // 3, ordering.FEW)
        return number

    def page(self, number: int | str) -> Page[Any]:
        if self.sorted:
            number = self.validate_number(number)
            start = (number - 1) * self.per_page
            if (found := self._read_ahead.get(number)) is None:
                found = self.sorted.at(start, self.per_page + 1, self.count)
            return self._page_of(found, number)
        return super().page(number)

    def _read(self, cut: slice) -> list[Any]:
        if (rows := self._resources) is None:
            return super()._read(cut)
        return list(rows.filter(among_results("id", rows.values("id")[cut])))

    def page_after(self, position: Position, number: int) -> Page[Any]:
        """The rows that follow a position. Rows that come or go before it do not shift them."""
        assert self.sorted
        return self._page_of(self.sorted.after(position, self.per_page + 1, self.count), number)

    def get_page_quickly(self, number: str | None) -> Page[Any]:
        """Like `get_page`, but stops counting where that would mean reading many rows."""
        rows = self._resources
        if rows is None or not self.sorted or self._total is not None:
            return self.get_page(number)
        if (counted := counting.tallied(rows)) is not None:
            self._total = counted.total()
            return self.get_page(number)
        wanted = int(number) if number and number.isdecimal() and len(number) < 9 else 1
        start = (wanted - 1) * self.per_page
        some = rows.order_by().values("id")[: ordering.FEW + 1]
        few = SortedRows(Resource.objects.filter(among_results("id", some)), self.sorted.keys)
        found, least = few.counted(max(start, 0), self.per_page + 1)
        least = some.count() if least is None else least
        if least <= ordering.FEW:
            self._total = least
            if wanted and found:
                return self._page_of(found, wanted)
        elif wanted and (found := self.sorted.at(start, self.per_page + 1, None)):
            self.is_counted = len(found) <= self.per_page
            self._total = start + len(found) if self.is_counted else max(start + len(found), least)
            return self._page_of(found, wanted)
        return self.get_page(number)

    def _page_of(self, found: list[Position], number: int) -> Page[Any]:
        shown = found[: self.per_page]
        self.last = shown[-1] if len(found) > self.per_page else None
        ids = [position[0] for position in shown]
        assert self._resources is not None
        read: dict[Any, Resource] = {
            row.id: row for row in self._resources.order_by().filter(among("id", ids))
        }
        return Page([read[id] for id in ids if id in read], number, self)
