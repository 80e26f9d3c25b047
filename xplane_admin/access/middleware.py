"""Protection that every page gets without asking for it."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from xplane_admin.access import visibility
from xplane_admin.audit import trail

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none';"
    " form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    """The first middleware, so that files, probes and redirects have the policy too."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


class AccessRequiredMiddleware(MiddlewareMixin):
    """Denies every view that is not marked `login_not_required`. REST framework marks its own,
    and they are guarded by its default permission instead."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or visibility.has_access(request.user):
            return None
        if request.user.is_authenticated:
            trail.explain_refusal(visibility.NO_ACCESS)
            context = {"why": visibility.NO_ACCESS, "groups": request.user.groups.order_by("name")}
            page = "registration/no_access.html"
            return render(request, page, context, status=HTTPStatus.FORBIDDEN)
        return redirect_to_login(request.get_full_path())
