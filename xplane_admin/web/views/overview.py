from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from xplane_admin.access import visibility
from xplane_admin.access.visibility import Visitor
from xplane_admin.analysis.terms import Health
from xplane_admin.mirror.filters import severity
from xplane_admin.mirror.models import Event, Resource, ResourceQuerySet
from xplane_admin.web import listings, rows, starter
from xplane_admin.web.pages import Page

TROUBLED_SHOWN = 15
WARNINGS_SHOWN = 6


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    troubled = _troubled(page.visible)
    in_use = any(page.census.tally(role).total for role in listings.WORKLOADS)
    context = {
        "troubled": rows.with_related(troubled[:TROUBLED_SHOWN], page.visible),
        "troubled_count": troubled.count(),
        "warnings": _warnings(request.user, page.visible),
        "in_use": in_use,
        "claims": listings.CLAIMS,
        "starter": "" if in_use else starter.command(request.user),
    }
    return page.render("web/overview.html", context, section="overview")


def _troubled(visible: ResourceQuerySet) -> QuerySet[Resource]:
    """The top of each unhealthy tree, worst first and then oldest first."""
    return (
        visible.exclude(tree_health__in=(Health.HEALTHY, Health.NONE))
        .exclude(Exists(visible.filter(id=OuterRef("parent_id"))))
        .defer(*rows.BULKY)
        .order_by(severity("tree_health"), "created_at", "id")
    )


def _warnings(user: Visitor, visible: ResourceQuerySet) -> list[tuple[Event, Resource]]:
    recent = visibility.events(user).filter(
        type="Warning",
        last_seen__gt=Now() - timedelta(hours=1),
        resource_uid__in=visible.values("uid"),
    )
    events = list(recent.order_by("-last_seen", "id")[:WARNINGS_SHOWN])
    about = visible.defer(*rows.BULKY).in_bulk({event.resource_id for event in events})
    return [(event, about[event.resource_id]) for event in events if event.resource_id in about]
