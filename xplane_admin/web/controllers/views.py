"""Shows the dispatchers, the workers and each controller's queue."""

from django.http import HttpRequest, HttpResponse

from xplane_admin.access import controllers
from xplane_admin.control.overview import ControllerStatus
from xplane_admin.web.common.pages import Page, always_live


@always_live
def index(request: HttpRequest) -> HttpResponse:
    plane = controllers.seen_by(request.user)
    loops = sorted(plane.controllers, key=_rank)
    totals = {
        place: sum(getattr(loop.queue, place) for loop in loops)
        for place in ("running", "due", "backing_off", "waiting")
    }
    due_since = min(filter(None, (loop.queue.due_since for loop in loops)), default=None)
    context = {
        "plane": plane,
        "loops": loops,
        "totals": {**totals, "due_since": due_since},
        "more_due": max(totals["due"] - len(plane.due), 0),
    }
    return Page(request).render("web/controllers.html", context, section="controllers")


def _rank(loop: ControllerStatus) -> tuple[bool, ...]:
    """A sort key that puts controllers in trouble first, then busy ones, then idle ones."""
    queue = loop.queue
    in_use = queue.running or queue.due or queue.waiting
    return loop.state == "running", not queue.backing_off, not in_use
