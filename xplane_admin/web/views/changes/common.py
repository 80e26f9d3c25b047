from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from xplane_admin.access import visibility
from xplane_admin.access.rights import Visitor
from xplane_admin.audit import trail
from xplane_admin.audit.models import MAX_REASON
from xplane_admin.audit.trail import RefusedError
from xplane_admin.mirror.models import Resource, ResourceQuerySet
from xplane_admin.web import listings
from xplane_admin.web.pages import Page


def takes_form(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    return sensitive_post_parameters()(require_http_methods(["GET", "HEAD", "POST"])(view))


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def visible(request: HttpRequest) -> ResourceQuerySet:
    return visibility.resources(request.user).with_staleness()


def find(request: HttpRequest, id: UUID) -> Resource:
    return get_object_or_404(visible(request).select_related("resource_kind"), id=id)


def find_for(
    request: HttpRequest,
    id: UUID,
    verb: str,
    check: Callable[[Visitor, Resource], RefusedError | None],
) -> Resource:
    """Opening a page is no attempt to write, so only a refused POST is audited."""
    resource = find(request, id)
    if refusal := check(request.user, resource):
        if request.method == "POST":
            trail.refuse(request.user, verb, trail.Subject.of(resource), refusal)
        raise PermissionDenied(str(refusal))
    return resource


def reason_field(*, required: bool = False) -> forms.CharField:
    return forms.CharField(
        required=required, max_length=MAX_REASON, help_text="It is kept in the audit trail."
    )


def show(
    request: HttpRequest, template: str, context: dict[str, Any], status: int = HTTPStatus.OK
) -> HttpResponse:
    resource = context.get("resource")
    listing = resource and listings.home_of(resource.role)
    return Page(request).render(
        f"web/changes/{template}.html",
        {"listing": listing, **context},
        section=listing.slug if listing else context.get("section", "new"),
        status=status,
    )


def status_of(form: forms.Form) -> int:
    return HTTPStatus.BAD_REQUEST if form.errors else HTTPStatus.OK
