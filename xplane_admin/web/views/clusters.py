from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.web.pages import Page, live

PAGE_SIZE = 100


@live
def clusters(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    numbers = page.census.by_kind()
    wanted = request.GET.get("q", "").strip().lower()
    known = visibility.kinds(request.user).with_staleness().defer("facts")
    kinds = [kind for kind in known if wanted in f"{kind} {kind.cluster_id}".lower()]
    # Most of a provider's hundreds of kinds are never used, so those come last.
    kinds.sort(key=lambda k: (not k.error, not k.stale, not numbers[k.pk], str(k), k.cluster_id))
    shown = Paginator(kinds, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": shown, "kinds": [(kind, numbers[kind.pk]) for kind in shown]}
    return page.render("web/clusters.html", context, section="clusters")
