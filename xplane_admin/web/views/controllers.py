from django.http import HttpRequest, HttpResponse

from xplane_admin.access import controllers
from xplane_admin.web.pages import Page, always_live


@always_live
def index(request: HttpRequest) -> HttpResponse:
    plane = controllers.seen_by(request.user)
    loops = sorted(plane.controllers, key=lambda c: (c.state == "running", not c.queue.backing_off))
    context = {
        "plane": plane,
        "loops": loops,
        "totals": {
            place: sum(getattr(loop.queue, place) for loop in loops)
            for place in ("running", "due", "backing_off", "waiting")
        },
    }
    return Page(request).render("web/controllers.html", context, section="controllers")
