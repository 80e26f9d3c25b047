"""A page of resources in the columns of a listing, for parts/table.html."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.core.paginator import Page as PaginatorPage
from django.db.models import QuerySet

from xplane_admin.analysis.choices import Role
from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.queries import dependents, problems
from xplane_admin.mirror.queries.known_size import PagedIds
from xplane_admin.mirror.queries.paging import IdsFirst
from xplane_admin.web.common import listings, rows
from xplane_admin.web.common.listings import ListColumn, Listing
from xplane_admin.web.common.pages import Page

PAGE_SIZE = 50
_UNSHOWN = (
    *("analysis", "cause_text", "external_place", "fault", "mirrored_at", "problem"),
    *("resource_version", "since", "top_id"),
)


class Header(NamedTuple):
    column: ListColumn
    sorted: str  # a value of aria-sort, or nothing
    next_ordering: str


@dataclass(frozen=True)
class Table:
    listing: Listing
    headers: list[Header]
    page: "PaginatorPage[Resource]"
    rows: list[rows.Row]
    contested: set[UUID]
    """The search results whose external resource is also managed by another resource."""

    @property
    def has_namespaces(self) -> bool:
        return listings.NAMESPACE in self.listing.columns


def table(
    page: Page,
    listing: Listing,
    found: QuerySet[Resource],
    *,
    number: str | None,
    ids: PagedIds | None = None,
    size: int = PAGE_SIZE,
    ordering: str | None = None,
    query: str = "",
    total: int | None = None,
    counts_later: bool = False,
) -> Table:
    """Builds one page of a table. With no `ordering`, the headings are not links to sort by.

    `total` is the number of rows, if the caller knows it. With `counts_later`, a count that would
    be slow is left to the browser to ask for. `ids`, if given, says which rows are on each page.
    """
    columns = listing.columns_for(
        several_clusters=len(page.cluster_names) > 1,
        classes=bool(page.counts.of_role(Role.CLASS).total),
    )
    cells = {f"cell_{column.key}": column.value for column in columns if column.value}
    deferred = [name for name in listing.deferred if not (query and name == "search_text")]
    found = found.defer(*deferred, *_UNSHOWN).annotate(**cells)
    shown: PaginatorPage[Any]
    if ids is None:
        pages = IdsFirst(found, size, total)
        shown = pages.get_page_quickly(number) if counts_later else pages.get_page(number)
    else:
        paged: PaginatorPage[Any] = Paginator(ids, size).get_page(number)  # type: ignore[arg-type]
        paged.object_list = list(found.filter(among("id", list(paged.object_list))))
        shown = paged
    if listings.USERS in columns:
        users = dependents.numbers(list(shown), page.visible)
        for resource in shown:
            vars(resource)["cell_users"] = users[resource.id]
    headers = [_header(column, ordering) for column in columns]
    related = rows.with_related(shown, page.visible.only(*rows.LINKED), query)
    return Table(listing, headers, shown, related, _contested(page, related) if query else set())


def _contested(page: Page, found: list[rows.Row]) -> set[UUID]:
    keys = {row.resource.external_key for row in found} - {""}
    namesakes = page.visible.filter(external_key__in=keys)
    return set(problems.members(namesakes, problems.SHARED_EXTERNAL).values_list("id", flat=True))


def _header(column: ListColumn, ordering: str | None) -> Header:
    natural = column.ordering
    if ordering is None or not natural:
        return Header(column, "", "")
    reverse = natural.removeprefix("-") if natural.startswith("-") else f"-{natural}"
    if ordering == natural:
        return Header(column, "ascending", reverse)
    return Header(column, "descending" if ordering == reverse else "", natural)
