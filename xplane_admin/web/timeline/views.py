"""Shows the changes and events of all visible resources, with a chart and rollouts."""

from typing import Any

from django import forms
from django.core.paginator import Page as PaginatorPage
from django.http import HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.queries import rollouts, timeline_filters
from xplane_admin.mirror.queries.timeline import Timeline, TimelineEntry
from xplane_admin.mirror.queries.timeline_filters import ROLLOUTS_SHOWN, TYPES
from xplane_admin.web.common.choices import choice, filter_errors
from xplane_admin.web.common.pages import Page, live

PAGE_SIZE = 50

_WINDOWS = {
    "1h": "Last hour",
    "6h": "Last 6 hours",
    "": "Last 24 hours",
    "7d": "Last 7 days",
    "all": "All that is kept",
}


class _Filters(forms.Form):
    last = forms.ChoiceField(
        required=False, choices=[(key, key) for key in timeline_filters.WINDOWS]
    )
    type = forms.ChoiceField(required=False, choices=[(key, key) for key in TYPES])
    since = forms.DateTimeField(required=False)
    until = forms.DateTimeField(required=False)
    cluster = forms.CharField(required=False)
    kind = forms.CharField(required=False)
    namespace = forms.CharField(required=False)
    name = forms.CharField(required=False)

    def clean(self) -> None:
        for name in ("since", "until"):
            if (moment := self.cleaned_data.get(name)) and not 1970 <= moment.year < 9999:
                self.add_error(name, "Enter a time since 1970.")


@live
def timeline(request: HttpRequest) -> HttpResponse:
    page, query = Page(request), request.GET
    choices = [
        choice(query, "type", TYPES, title="entry", terms=True),
        choice(query, "kind", page.counts.kind_names(None)),
        choice(query, "namespace", page.counts.values("owner_namespace")),
    ]
    if len(page.cluster_names) > 1 or query.get("cluster"):
        choices.append(choice(query, "cluster", page.cluster_names))
    context: dict[str, Any] = {
        "windows": _WINDOWS,
        "choices": choices,
    }
    filters = _Filters(query)
    if errors := filter_errors(filters):
        return page.render_filtered("web/timeline.html", context, errors, section="timeline")
    given = filters.cleaned_data | {"last": filters.cleaned_data["last"] or "24h"}
    scope = timeline_filters.narrow(visibility.timeline(request.user), page.visible, given)
    changed = rollouts.latest(scope, page.visible, ROLLOUTS_SHOWN)
    context |= {
        "given": filters.cleaned_data,
        "entries": entries(timeline_filters.of_type(scope, given["type"]), query.get("page")),
        "rollouts": changed,
        "chart": rollouts.chart(scope, changed),
    }
    return page.render("web/timeline.html", context, section="timeline")


def entries(
    timeline: Timeline, number: str | None, size: int = PAGE_SIZE
) -> "PaginatorPage[TimelineEntry]":
    # The stubs also ask for indexing by one number, which a paginator never does.
    return Paginator(timeline, size).get_page(number)  # type: ignore[arg-type]
