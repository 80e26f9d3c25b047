from collections.abc import Iterable
from http import HTTPStatus
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict

from xplane_admin.analysis.terms import Health, Role
from xplane_admin.mirror.filters import ResourceFilter
from xplane_admin.mirror.models import ResourceQuerySet
from xplane_admin.web import listings, rows, starter
from xplane_admin.web.listings import Column, Listing
from xplane_admin.web.pages import Page, live
from xplane_admin.web.templatetags.console import words

PAGE_SIZE = 50
_NOT_FILTERS = ("page", "ordering")


class Header(NamedTuple):
    column: Column
    sorted: str  # a value of aria-sort, or nothing
    next_ordering: str


class Choice(NamedTuple):
    name: str
    title: str
    value: str
    options: dict[str, str]


@live
def resources(request: HttpRequest, listing: Listing) -> HttpResponse:
    page = Page(request)
    scope = page.visible.filter(role=listing.role) if listing.role else page.visible
    query = request.GET.copy()
    query["ordering"] = ordering = _given(query, "ordering") or listing.ordering
    filters = ResourceFilter(query, queryset=scope.defer(*listing.unread))
    errors = _errors(filters, query)
    shown = Paginator(scope.none() if errors else filters.qs, PAGE_SIZE).get_page(query.get("page"))
    active = {name: _given(query, name) for name in query if name not in _NOT_FILTERS}
    active = {name: value for name, value in active.items() if value}
    choices = _choices(page, listing, scope, active)
    in_form = {"q", "label", *(choice.name for choice in choices)}
    columns = listing.columns_for(several_clusters=len(page.census.coverage.clusters) > 1)
    tally = page.census.tally(listing.role)
    context: dict[str, Any] = {
        "listing": listing,
        "tally": tally,
        "page": shown,
        "rows": rows.with_related(shown, page.visible),
        "headers": [_header(column, ordering) for column in columns],
        "errors": errors,
        "active": active,
        "choices": choices,
        "chips": [(n, v, _without(request.GET, n)) for n, v in active.items() if n not in in_form],
    }
    if not tally.total and listing.role in (None, Role.CLAIM, Role.MANAGED):
        context["starter"] = starter.command(request.user)
    status = HTTPStatus.BAD_REQUEST if errors else HTTPStatus.OK
    return page.render("web/list.html", context, section=listing.slug, status=status)


def _given(query: QueryDict, name: str) -> str:
    return ",".join(filter(None, query.getlist(name)))


def _without(query: QueryDict, name: str) -> str:
    rest = query.copy()
    del rest[name]
    return rest.urlencode()


def _errors(filters: ResourceFilter, query: QueryDict) -> dict[str, str]:
    errors = {name: " ".join(problems) for name, problems in filters.errors.items()}
    for name in query:
        if name != "page" and name not in filters.filters:
            errors[name] = f"There is no such filter. Use one of: {', '.join(filters.filters)}"
    return errors


def _header(column: Column, ordering: str) -> Header:
    natural = column.ordering
    reverse = natural.removeprefix("-") if natural.startswith("-") else f"-{natural}"
    if ordering == natural:
        return Header(column, "ascending", reverse)
    return Header(column, "descending" if ordering == reverse else "", natural)


def _choices(
    page: Page, listing: Listing, scope: ResourceQuerySet, active: dict[str, str]
) -> list[Choice]:
    def choice(name: str, title: str, values: Iterable[str], *, terms: bool = False) -> Choice:
        # A link may carry a value that is not on offer, such as two joined by a comma.
        value = active.get(name, "")
        offered = [*values, value] if value else values
        return Choice(name, title, value, {one: words(one) if terms else one for one in offered})

    choices = [choice("kind", "kind", page.census.kind_names(listing.role))]
    if listings.HEALTH in listing.columns:
        choices.append(choice("tree_health", "health", Health, terms=True))
    if listings.ROLE in listing.columns:
        choices.append(choice("role", "role", Role, terms=True))
    if listings.NAMESPACE in listing.columns:
        namespaces = scope.exclude(namespace="").values_list("namespace", flat=True)
        choices.append(
            choice("namespace", "namespace", namespaces.order_by("namespace").distinct())
        )
    if len(clusters := page.census.coverage.clusters) > 1:
        choices.append(choice("cluster", "cluster", [cluster.name for cluster in clusters]))
    return choices
