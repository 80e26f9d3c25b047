"""Decorators, look-ups and forms that the change views share."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.audit import trail
from xplane_admin.audit.models import MAX_REASON
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.changes.results import Receipt
from xplane_admin.mirror.models import Resource, ResourceQuerySet
from xplane_admin.web.common import listings
from xplane_admin.web.common.pages import Page


def takes_form(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    allowed = require_http_methods(["GET", "HEAD", "POST"])
    return sensitive_post_parameters()(allowed(redirects_if_deleted(view)))


def redirects_if_deleted(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Redirects a GET for a deleted resource to the page that reports the deletion."""

    @wraps(view)
    def wrapper(request: HttpRequest, **route: Any) -> HttpResponse:
        try:
            return view(request, **route)
        except Http404:
            if request.method == "POST" or "id" not in route or not is_gone(request, route["id"]):
                raise
            return redirect("web:resource", id=route["id"])

    return wrapper


def is_gone(request: HttpRequest, id: UUID) -> bool:
    """Whether the history shows the resource as deleted.

    A missing row alone proves nothing, since a rebuild of the mirror drops every row.
    """
    if Resource.objects.filter(id=id).exists():
        return False
    changes = visibility.timeline(request.user).of(id).changes
    newest = changes.order_by("-recorded_at", "-id").first()
    return newest is not None and newest.type == EntryType.DELETED


def visible(request: HttpRequest) -> ResourceQuerySet:
    return visibility.resources(request.user).with_staleness()


def find(request: HttpRequest, id: UUID) -> Resource:
    return get_object_or_404(visible(request).select_related("resource_kind"), id=id)


def find_for(
    request: HttpRequest,
    id: UUID,
    verb: str,
    check: Callable[[AnyUser, Resource], RequestRefusedError | None],
) -> Resource:
    """The resource, if `check` lets the user change it. A refusal is audited."""
    resource = find(request, id)
    if refusal := check(request.user, resource):
        trail.refuse(request.user, verb, trail.AuditSubject.of(resource), refusal)
        raise PermissionDenied(str(refusal))
    return resource


def reason_field(*, required: bool = False) -> forms.CharField:
    return forms.CharField(
        required=required, max_length=MAX_REASON, help_text="It is kept in the audit trail."
    )


class WriteForm(forms.Form):
    """Confirms one write to a resource. `status` is the HTTP status to show the form with."""

    uid = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, resource: Resource, **initial: str) -> None:
        data = request.POST if request.method == "POST" else None
        super().__init__(data, initial={"uid": resource.uid, **initial})
        self.status: int = HTTPStatus.BAD_REQUEST if self.is_bound else HTTPStatus.OK

    def submit(self, write: Callable[..., Receipt]) -> Receipt | None:
        """Calls `write` with the fields. On None, the caller shows the form again."""
        if self.is_valid():
            try:
                return write(**self.cleaned_data)
            except RequestRefusedError as refusal:
                self.status = refusal.status
                self.add_refusal(refusal)
        return None

    def add_refusal(self, refusal: RequestRefusedError) -> None:
        self.add_error("confirm" if refusal.code == "not_confirmed" else None, str(refusal))


class TypedNameForm(WriteForm):
    """Confirms what cannot be undone, by the resource's typed name."""

    reason = reason_field()
    confirm = forms.CharField(
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"})
    )

    def __init__(self, request: HttpRequest, resource: Resource) -> None:
        super().__init__(request, resource)
        self.fields["confirm"].label = f"Type {resource.name} to confirm"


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
