"""Tells the trail where a request came from, and records the refusals that no service did."""

from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from xplane_admin.audit import trail
from xplane_admin.audit.models import REFUSED

Handler = Callable[[HttpRequest], HttpResponse]

_READS = ("GET", "HEAD", "OPTIONS")
# An object that the user may not see is a 404 to them.
_REFUSALS = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.TOO_MANY_REQUESTS)


def audited(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        origin = trail.Origin("browser", address(request))
        # REST framework puts a stranger in the place of a session whose CSRF check fails.
        of_session = request.user
        before = trail.origin.set(origin)
        try:
            response = get_response(request)
            if not origin.recorded and _was_refused(request, response):
                user = request.user if request.user.is_authenticated else of_session
                _note_refusal(user, request, response)
            return response
        finally:
            trail.origin.reset(before)

    return middleware


def address(request: HttpRequest) -> str:
    forwarded = request.headers.get("X-Forwarded-For", "")
    if settings.XPLANE_BEHIND_TLS_PROXY and forwarded:
        # The proxy appends what it saw. Earlier entries are the client's own word.
        return forwarded.rpartition(",")[2].strip()
    return str(request.META.get("REMOTE_ADDR", ""))


def _was_refused(request: HttpRequest, response: HttpResponse) -> bool:
    return request.method not in _READS and response.status_code in _REFUSALS


def _note_refusal(user: trail.Actor, request: HttpRequest, response: HttpResponse) -> None:
    """Strangers are left out, or anybody could fill the disk."""
    if user.pk is not None:
        said = getattr(response, "data", {}).get("detail") or response.reason_phrase
        detail = f"{request.method} {request.path}: {said}"
        trail.note(user, _verb(request), trail.Subject(), REFUSED, detail)


def _verb(request: HttpRequest) -> str:
    route = request.resolver_match
    return (route and route.url_name) or "request"
