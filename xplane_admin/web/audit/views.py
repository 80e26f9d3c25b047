"""The list of audit records, and one record's page."""

from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404

from xplane_admin.access import visibility
from xplane_admin.audit.filters import RecordFilter
from xplane_admin.audit.models import OUTCOMES, Record
from xplane_admin.web.common.choices import choice, given
from xplane_admin.web.common.pages import Page, live

PAGE_SIZE = 50
RECENT = 20_000
"""The filter menus list the values found in this many of the latest records."""
_BY_LINK = ("cluster", "kind", "name", "resource", "action")
"""The filters that have no control of their own."""
_TIMES = ("since", "until")


@live
def index(request: HttpRequest) -> HttpResponse:
    page, query = Page(request), request.GET
    records = visibility.audit(request.user)
    chosen = RecordFilter(query, records)
    valid = chosen.is_valid()
    namespaces = {*_recent(records, "owner_namespace"), *_recent(records, "namespace")}
    context: dict[str, Any] = {
        "choices": [
            choice(query, "user", _recent(records, "username")),
            choice(query, "verb", _recent(records, "verb"), terms=True),
            choice(query, "outcome", OUTCOMES, terms=True),
            choice(query, "namespace", sorted(namespaces)),
        ],
        "narrowed": [
            (name, value, _without(query, name))
            for name in _BY_LINK
            if (value := given(query, name))
        ],
        "times": {name: _for_input(chosen.form.cleaned_data.get(name)) for name in _TIMES},
        "filters": _only(query, chosen),
    }
    status = HTTPStatus.OK
    if valid:
        lean = chosen.qs.defer("diff").annotate(has_diff=Length("diff"))
        context["page"] = Paginator(lean, PAGE_SIZE).get_page(query.get("page"))
    else:
        context["errors"] = {name: " ".join(why) for name, why in chosen.errors.items()}
        status = HTTPStatus.BAD_REQUEST
    return page.render("web/audit/list.html", context, section="audit", status=status)


@live
def record(request: HttpRequest, id: int) -> HttpResponse:
    found = get_object_or_404(visibility.audit(request.user), id=id)
    lines = [
        ({"+": "gi", "-": "gd", "@": "gu"}.get(one[:1]), one) for one in found.diff.split("\n")
    ]
    context = {"record": found, "lines": lines}
    return Page(request).render("web/audit/record.html", context, section="audit")


def _recent(records: QuerySet[Record], column: str) -> list[str]:
    latest = Record.objects.filter(id__in=records.values("id")[:RECENT]).exclude(**{column: ""})
    return list(latest.order_by(column).values_list(column, flat=True).distinct())


def _for_input(moment: datetime | None) -> str:
    """Formats a time for a `datetime-local` input, which rejects a zone or microseconds."""
    if moment is None:
        return ""
    plain = moment.astimezone(UTC).replace(tzinfo=None)
    return plain.isoformat(timespec="milliseconds" if plain.microsecond else "seconds")


def _without(query: QueryDict, name: str) -> str:
    kept = query.copy()
    for dropped in (name, "page"):
        kept.pop(dropped, None)
    return kept.urlencode()


def _only(query: Any, chosen: RecordFilter) -> str:
    """The query string with only the filters, since the REST API refuses unknown parameters."""
    kept = query.copy()
    for name in set(kept) - set(chosen.filters):
        del kept[name]
    return str(kept.urlencode())
