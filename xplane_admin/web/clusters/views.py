"""Lists each cluster's mirrored kinds, with their counts and sync errors."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.queries import kinds
from xplane_admin.web.common.choices import choice, cluster_errors
from xplane_admin.web.common.pages import Page, often_live

PAGE_SIZE = 100


@often_live
def clusters(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    names, wanted = page.cluster_names, request.GET.get("q", "").strip()
    known, rows = visibility.kinds(request.user), visibility.resources(request.user)
    if cluster := request.GET.get("cluster"):
        chosen = [cluster] if cluster in names else []
        known, rows = known.filter(cluster__in=chosen), rows.filter(cluster__in=chosen)
    if wanted:
        known = known.none() if "\0" in wanted else kinds.search(known, wanted)
    numbers = kinds.numbers(rows)
    used = kinds.in_use(numbers)
    total = known.count()
    busy = 0 if wanted else known.filter(used).count()
    # Most of a provider's hundreds of kinds are never used.
    everything = bool(wanted) or request.GET.get("show") == "all"
    listed: Any = kinds.WorstFirst(known, used, total if everything else busy, unused=everything)
    shown = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    errors = cluster_errors(request.GET, names)
    context = {
        "page": shown,
        "kinds": [(visibility.redact_status(request.user, k), numbers[k.pk]) for k in shown],
        "everything": everything,
        "busy": busy,
        "total": total,
        "choices": [choice(request.GET, "cluster", names)] if len(names) > 1 or errors else [],
    }
    return page.render_filtered("web/clusters.html", context, errors, section="clusters")
