"""The page of channels and deliveries, for admins."""

import uuid
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from xplane_admin.access.models import User
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.core.paging import Paginator
from xplane_admin.problems.notifications import services
from xplane_admin.problems.notifications.filters import DeliveryFilter
from xplane_admin.problems.notifications.models import State
from xplane_admin.web.common.choices import choice, filter_errors
from xplane_admin.web.common.pages import Page, often_live, signed_in_user

PAGE_SIZE = 50


@often_live
def index(request: HttpRequest) -> HttpResponse:
    _admin(request)
    channels, filters = services.channels(), DeliveryFilter(request.GET, services.deliveries())
    context: dict[str, Any] = {
        "channels": channels,
        "choices": [
            choice(request.GET, "channel", [channel.name for channel in channels]),
            choice(request.GET, "state", State.values, terms=True),
        ],
    }
    if not (errors := filter_errors(filters.form)):
        context["page"] = Paginator(filters.qs, PAGE_SIZE).get_page(request.GET.get("page"))
    page = Page(request)
    return page.render_filtered("web/notifications.html", context, errors, section="notifications")


@require_POST
def send_test(request: HttpRequest, id: str) -> HttpResponse:
    return _do(request, lambda admin: services.send_test(admin, id))


@require_POST
def retry(request: HttpRequest, id: uuid.UUID) -> HttpResponse:
    return _do(request, lambda admin: services.retry(admin, id))


@require_POST
def discard(request: HttpRequest, id: uuid.UUID) -> HttpResponse:
    return _do(request, lambda admin: services.discard(admin, id))


def _do(request: HttpRequest, service: Callable[[User], object]) -> HttpResponse:
    # A success gets no message, which would keep the page from showing the attempt as it goes.
    try:
        service(_admin(request))
    except RequestRefusedError as error:
        messages.warning(request, str(error))
    return redirect("web:notifications")


def _admin(request: HttpRequest) -> User:
    if not services.may_manage(request.user):
        raise PermissionDenied(services.ONLY_GLOBAL_ADMINS)
    return signed_in_user(request)
