"""Previewing, starting and cancelling actions."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from xplane_admin.access import visibility
from xplane_admin.actions import queries, services
from xplane_admin.actions.models import Action, Verb
from xplane_admin.actions.requests import MAX_TARGETS, ActionRequest
from xplane_admin.audit.trail import RefusedError
from xplane_admin.web.actions import origins, previews
from xplane_admin.web.common import pages
from xplane_admin.web.common.pages import Page

_CONFLICTS = {
    "targets_changed": (
        "The targets changed while you were reading: one was added, edited, deleted, paused or"
        " resumed. Here they are as of now."
    ),
    "key_reused": "You have already started an action from that preview. This is a new one.",
}

previewed = require_http_methods(["GET", "HEAD", "POST"])


@require_POST
def reconcile(request: HttpRequest, id: UUID) -> HttpResponse:
    get_object_or_404(visibility.resources(request.user), id=id)
    tree, uid = request.POST.get("tree") == "true", request.POST.get("uid")
    action_request = ActionRequest(Verb.RECONCILE, id, tree=tree, uids={id: uid} if uid else {})
    return _in_place(
        request, lambda: services.start(request.user, action_request), "web:resource", id
    )


@require_POST
def cancel(request: HttpRequest, id: UUID) -> HttpResponse:
    action = get_object_or_404(queries.actions(request.user), id=id)
    return _in_place(request, lambda: services.cancel(request.user, action), "web:action", id)


@previewed
def new(request: HttpRequest) -> HttpResponse:
    try:
        action_request = previews.request_in(request.GET)
    except RefusedError as refusal:
        return _refused(request, refusal)
    return _confirm(request, action_request)


@previewed
def rest(request: HttpRequest, id: UUID) -> HttpResponse:
    """Previews or starts an action on the targets that an earlier action did not reach."""
    earlier = queries.actions(request.user).filter(id=id).first()
    try:
        action_request = services.continuation(request.user, id)
    except RefusedError as refusal:
        return _refused(request, refusal, earlier)
    return _confirm(request, action_request, earlier)


@previewed
def undo(request: HttpRequest, id: UUID) -> HttpResponse:
    earlier = queries.actions(request.user).filter(id=id).first()
    return _confirm(request, ActionRequest(Verb.RESUME, undoes=id), earlier)


def _in_place(request: HttpRequest, act: Callable[[], Action], back: str, id: UUID) -> HttpResponse:
    """Runs `act` for a button that live.js submits without leaving the page."""
    try:
        act()
    except RefusedError as refusal:
        if pages.is_live(request):
            plain = "text/plain; charset=utf-8"
            return HttpResponse(str(refusal), status=refusal.status, content_type=plain)
        if refusal.status == HTTPStatus.FORBIDDEN:
            raise PermissionDenied(str(refusal)) from None
        return _refused(request, refusal)
    if pages.is_live(request):
        return HttpResponse(status=HTTPStatus.ACCEPTED)
    return redirect(back, id=id)


def _confirm(
    request: HttpRequest, action_request: ActionRequest, earlier: Action | None = None
) -> HttpResponse:
    try:
        action_request = previews.limited(action_request, request.GET)
        if request.method == "POST":
            return _start(request, action_request, earlier)
        carried = (
            {"reason": earlier.reason, "rate": earlier.rate}
            if earlier and action_request.after
            else {}
        )
        return _preview(
            request,
            action_request,
            earlier,
            previews.ConfirmationForm(action_request.verb, initial=carried),
        )
    except RefusedError as refusal:
        return _refused(request, refusal, earlier)


def _start(
    request: HttpRequest, action_request: ActionRequest, earlier: Action | None
) -> HttpResponse:
    form, token_form = (
        previews.ConfirmationForm(action_request.verb, request.POST),
        previews.ConfirmationTokenForm(request.POST),
    )
    if not (form.is_valid() and token_form.is_valid()):
        notice = "" if token_form.is_valid() else "The form was incomplete. Here is a new preview."
        return _preview(request, action_request, earlier, form, notice, HTTPStatus.BAD_REQUEST)
    shown, digest = token_form.narrow(action_request)
    key = str(token_form.cleaned_data["key"])
    try:
        action = services.start(request.user, shown, **form.cleaned_data, expect=digest, key=key)
    except RefusedError as refusal:
        if refusal.code not in _CONFLICTS:
            raise
        return _preview(
            request, action_request, earlier, form, _CONFLICTS[refusal.code], refusal.status
        )
    return redirect("web:action", id=action.id)


def _preview(
    request: HttpRequest,
    action_request: ActionRequest,
    earlier: Action | None,
    form: previews.ConfirmationForm,
    notice: str = "",
    status: int = HTTPStatus.OK,
) -> HttpResponse:
    plan = services.plan(request.user, action_request)
    if plan.pending <= 1 and "rate" not in form.errors:
        form.fields["rate"].widget = form.fields["rate"].hidden_widget()
    origin = origins.of_request(request.user, action_request)
    context: dict[str, Any] = {
        "plan": plan,
        "origin": origin,
        "earlier": earlier,
        "pending": previews.pending(plan),
        "deleting": [target for target in plan.targets if target.deleting],
        "schedules": any(target.kind == "CronOperation" for target in previews.pending(plan)),
        "skipped": previews.skipped(plan),
        "trial": previews.allows_trial(plan) and previews.TRIAL,
        "token_fields": previews.confirmation_token(plan),
        "form": form,
        "notice": notice,
    }
    template = "web/actions/preview.html"
    return Page(request).render(template, context, section="actions", status=status)


def _refused(
    request: HttpRequest, refusal: RefusedError, earlier: Action | None = None
) -> HttpResponse:
    divisible = refusal.code == "too_many_targets" and "limit" not in request.GET
    context = {"refusal": refusal, "earlier": earlier, "most": divisible and MAX_TARGETS}
    template = "web/actions/refused.html"
    return Page(request).render(template, context, section="actions", status=refusal.status)
