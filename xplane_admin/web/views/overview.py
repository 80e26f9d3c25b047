from datetime import timedelta
from typing import TypeVar

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.access.visibility import Visitor
from xplane_admin.analysis.terms import Health
from xplane_admin.mirror.filters import severity
from xplane_admin.mirror.models import ConditionChange, Event, Resource, ResourceQuerySet
from xplane_admin.web import listings, rows, starter
from xplane_admin.web.pages import Page, live

TROUBLED_SHOWN = 15
NEWS_SHOWN = 6

_News = TypeVar("_News", Event, ConditionChange)


@live
def overview(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    troubled = _troubled(page.visible)
    in_use = any(page.census.tally(role).total for role in listings.WORKLOADS)
    context = {
        "troubled": rows.with_related(troubled[:TROUBLED_SHOWN], page.visible),
        "troubled_count": troubled.count(),
        "warnings": _latest(_warnings(request.user), page.visible),
        "changes": _latest(visibility.history(request.user).order_by("-at", "-id"), page.visible),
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


def _warnings(user: Visitor) -> QuerySet[Event]:
    recent = visibility.events(user).filter(last_seen__gt=Now() - timedelta(hours=1))
    return recent.filter(type="Warning").order_by("-last_seen", "id")


def _latest(news: QuerySet[_News], visible: ResourceQuerySet) -> list[tuple[_News, Resource]]:
    """The first few that are about objects which still exist, each with its object."""
    items = list(news.filter(resource_uid__in=visible.values("uid"))[:NEWS_SHOWN])
    about = visible.defer(*rows.BULKY).in_bulk({item.resource_id for item in items})
    return [(item, about[item.resource_id]) for item in items if item.resource_id in about]
