"""The menus of a filter bar, for parts/choices.html."""

from collections.abc import Iterable
from typing import NamedTuple

from django.http import QueryDict

from xplane_admin.web.templatetags.console import words


class Choice(NamedTuple):
    name: str
    title: str
    value: str
    options: dict[str, str]


def given(query: QueryDict, name: str) -> str:
    return ",".join(filter(None, query.getlist(name)))


def choice(
    query: QueryDict, name: str, values: Iterable[str], *, title: str = "", terms: bool = False
) -> Choice:
    # A link may carry a value that is not on offer, such as two joined by a comma.
    value = given(query, name)
    offered = [*values, value] if value else values
    return Choice(
        name, title or name, value, {one: words(one) if terms else one for one in offered}
    )
