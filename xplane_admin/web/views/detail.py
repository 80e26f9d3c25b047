from datetime import timedelta
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from xplane_admin.access import visibility
from xplane_admin.access.visibility import Visitor
from xplane_admin.actions import reconcile, service
from xplane_admin.analysis.terms import Health, Role
from xplane_admin.mirror import graph
from xplane_admin.mirror.models import ConditionChange, Resource
from xplane_admin.web import listings, manifest, picture, rows
from xplane_admin.web.pages import Page, is_live, live

RECENT = 50
"""How many events, and how many changes of condition, a page shows."""
NEWS_FOR = timedelta(minutes=10)
"""How long the outcome of an action stays at the top of the page."""


@live
def resource(request: HttpRequest, id: UUID) -> HttpResponse:
    page = Page(request)
    found = page.visible.select_related("resource_kind").filter(id=id).first()
    if found is None:
        return _gone(request, page, id)
    listing = listings.home_of(found.role)
    around = graph.around(found, page.visible)
    events = visibility.events(request.user).filter(
        resource_id=id, resource_uid__in=(found.uid, "")
    )
    latest = list(events.order_by("-last_seen", "id")[:RECENT])
    context = {
        "resource": found,
        "row": rows.with_related([found], page.visible)[0],
        "listing": listing,
        "picture": picture.draw(around, found),
        "reports": bool(found.health != Health.NONE or found.conditions or latest),
        "events": latest,
        "history": _history(request.user, id),
        "recent": RECENT,
        "yaml": manifest.highlighted(found.object),
        "command": manifest.kubectl(found),
        **_reconciling(request.user, found),
    }
    return page.render("web/resource.html", context, section=listing.slug)


def _history(user: Visitor, id: UUID) -> list[ConditionChange]:
    return list(visibility.history(user).filter(resource_id=id).order_by("-at", "-id")[:RECENT])


def _reconciling(user: Visitor, resource: Resource) -> dict[str, Any]:
    actions = service.actions(user).filter(
        targets__resource_id=resource.id, targets__uid=resource.uid
    )
    action = actions.first()
    return {
        "refusal": reconcile.why_not(resource.role) or service.refusal(user, resource),
        "has_tree": resource.role in (Role.CLAIM, Role.COMPOSITE),
        "action": action,
        "action_is_news": action and timezone.now() - action.created_at < NEWS_FOR,
    }


def _gone(request: HttpRequest, page: Page, id: UUID) -> HttpResponse:
    if is_live(request) and not page.census.coverage.filling:
        # The open page keeps what it last showed, and says that the object has gone.
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    context = {"history": _history(request.user, id), "recent": RECENT}
    return page.render("web/gone.html", context, section="", status=HTTPStatus.NOT_FOUND)
