"""Shows the dispatchers, the workers and each controller's queue."""

from django.http import HttpRequest, HttpResponse

from xplane_admin.access import controllers
from xplane_admin.control.overview import ControllerStatus
from xplane_admin.web.common.pages import Page, always_live


@always_live
def index(request: HttpRequest) -> HttpResponse:
    plane = controllers.overview_for(request.user)
    statuses = sorted(plane.controllers, key=_rank)
    totals = {
        place: sum(getattr(controller.queue, place) for controller in statuses)
        for place in ("running", "due", "backing_off", "waiting")
    }
    due_since = min(
        filter(None, (controller.queue.due_since for controller in statuses)), default=None
    )
    context = {
        "plane": plane,
        "controllers": statuses,
        "totals": {**totals, "due_since": due_since},
        "more_due": max(totals["due"] - len(plane.due), 0),
    }
    return Page(request).render("web/controllers.html", context, section="controllers")


def _rank(controller: ControllerStatus) -> tuple[bool, ...]:
    """A sort key that puts controllers in trouble first, then busy ones, then idle ones."""
    queue = controller.queue
    in_use = queue.running or queue.due or queue.waiting
    return controller.state == "running", not queue.backing_off, not in_use
