"""Numbered pages of a list that may grow while it is read."""

from typing import TypeVar

from django.core import paginator

T = TypeVar("T")


class Paginator(paginator.Paginator[T]):
    """Django's paginator, with a last page that keeps all its rows.

    Django cuts the last page at `count`. Each row that came after the count would then push another
    off the end, with no next page to find it on.
    """

    def page(self, number: int | str) -> paginator.Page[T]:
        number = self.validate_number(number)
        start, is_last = (number - 1) * self.per_page, number == self.num_pages
        found = self._read(slice(start, start + self.per_page + is_last))
        if start + len(found) > self.count:
            vars(self)["count"] = start + len(found)
            del vars(self)["num_pages"]
        return paginator.Page(found[: self.per_page], number, self)

    def _read(self, cut: slice) -> list[T]:
        return list(self.object_list[cut])
