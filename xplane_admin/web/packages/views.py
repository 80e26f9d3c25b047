"""Shows which version of each package runs where."""

from django.http import HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.queries import packages
from xplane_admin.mirror.queries.package_objects import TYPES
from xplane_admin.mirror.queries.packages import VersionState
from xplane_admin.web.common.choices import choice, cluster_errors
from xplane_admin.web.common.pages import Page, live

PAGE_SIZE = 50
_STATES = list(VersionState)
_CHOICES = {"type": TYPES, "state": _STATES}


@live
def versions(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    asked = {
        name: request.GET.get(name, "").strip() for name in ("package", "q", "cluster", *_CHOICES)
    }
    errors = cluster_errors(request.GET, page.cluster_names)
    for name, allowed in _CHOICES.items():
        if asked[name] not in ("", *allowed):
            errors[name] = f"{asked[name]!r} is not one of: {', '.join(allowed)}."
    found = packages.matching(packages.installations(visibility.scope_of(request.user)), asked)
    rows: list[packages.Installation] | list[packages.FleetPackage]
    if asked["package"]:
        rows = sorted(found, key=lambda one: _STATES.index(one.state))
    else:
        rows = sorted(packages.by_package(found), key=lambda one: "behind" not in one.states)
    context = {
        "package": asked["package"],
        "is_filtered": any(asked.values()),
        "page": Paginator[object](rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "choices": [
            choice(request.GET, "state", _STATES, terms=True),
            choice(request.GET, "cluster", page.cluster_names),
        ],
    }
    return page.render_filtered("web/versions.html", context, errors, section="versions")
