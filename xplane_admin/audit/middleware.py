"""Tells the trail where a request came from, and records the refusals that no service did."""

from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from xplane_admin.audit import attempts, trail
from xplane_admin.audit.models import REFUSED

Handler = Callable[[HttpRequest], HttpResponse]

# An object that the user may not see is a 404 to them.
_REFUSALS = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.TOO_MANY_REQUESTS)


def audited(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        origin = trail.RequestOrigin("browser", address(request))
        origin.asked_about = lambda: attempts.describe(request)[1]
        # Kept, because REST framework makes the user anonymous if the CSRF check fails.
        session_user = request.user
        before = trail.origin.set(origin)
        try:
            response = get_response(request)
            if not origin.recorded and _was_refused(request, response):
                user = request.user if request.user.is_authenticated else session_user
                _note_refusal(user, request, response, origin.refusal)
            return response
        finally:
            trail.origin.reset(before)

    return middleware


def address(request: HttpRequest) -> str:
    """The client's IP address."""
    forwarded = request.headers.get("X-Forwarded-For", "")
    if settings.XPLANE_BEHIND_TLS_PROXY and forwarded:
        # The proxy appends what it saw. The client can forge the earlier entries.
        return forwarded.rpartition(",")[2].strip()
    return str(request.META.get("REMOTE_ADDR", ""))


def _was_refused(request: HttpRequest, response: HttpResponse) -> bool:
    return response.status_code in _REFUSALS and attempts.is_attempt(request)


def _note_refusal(
    user: trail.Actor, request: HttpRequest, response: HttpResponse, why: str
) -> None:
    """Records the refusal, unless the user is anonymous: anybody could then fill the disk."""
    if user.pk is not None:
        cause = why or getattr(response, "data", {}).get("detail") or response.reason_phrase
        detail = f"{request.method} {request.path}: {cause}"
        trail.note(user, *attempts.describe(request), REFUSED, detail)
