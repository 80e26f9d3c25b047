"""The list of audit records, and one record's page."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from xplane_admin.access import visibility
from xplane_admin.audit.filters import RecordFilter
from xplane_admin.audit.models import OUTCOMES, Record
from xplane_admin.core.paging import Paginator
from xplane_admin.web.common.choices import choice, filter_errors, given, without
from xplane_admin.web.common.pages import Page, often_live

PAGE_SIZE = 50
RECENT = 20_000
"""The filter menus list the values found in this many of the latest records."""
_BY_LINK = ("cluster", "kind", "name", "resource", "action")
"""The filters that have no control of their own."""


@often_live
def index(request: HttpRequest) -> HttpResponse:
    page, query = Page(request), request.GET
    records = visibility.audit(request.user)
    filters = RecordFilter(query, records)
    errors = filter_errors(filters.form)
    namespaces = {*_recent(records, "owner_namespace"), *_recent(records, "namespace")}
    context: dict[str, Any] = {
        "choices": [
            choice(query, "user", _recent(records, "username")),
            choice(query, "verb", _recent(records, "verb"), terms=True),
            choice(query, "outcome", OUTCOMES, terms=True),
            choice(query, "namespace", sorted(namespaces)),
        ],
        "narrowed": [
            (name, value, without(query, name, "page"))
            for name in _BY_LINK
            if (value := given(query, name))
        ],
        "given": filters.form.cleaned_data,
        # For the export links, since the REST API refuses unknown parameters.
        "filters": without(query, *(name for name in query if name not in filters.filters)),
    }
    if not errors:
        lean = filters.qs.defer("diff").annotate(has_diff=Length("diff"))
        context["page"] = Paginator(lean, PAGE_SIZE).get_page(query.get("page"))
    return page.render_filtered("web/audit/list.html", context, errors, section="audit")


@often_live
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
