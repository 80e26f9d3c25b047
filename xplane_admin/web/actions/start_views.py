"""Previewing, starting and cancelling actions."""

from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from xplane_admin.access import visibility
from xplane_admin.actions import queries, services
from xplane_admin.actions.models import Action, Verb
from xplane_admin.actions.requests import MAX_TARGETS, ActionRequest
from xplane_admin.audit.trail import RequestRefusedError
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
    asked = ActionRequest(Verb.RECONCILE, id, tree=tree, uids={id: uid} if uid else {})
    return _in_place(request, lambda: services.start(request.user, asked), "web:resource", id)


@require_POST
def cancel(request: HttpRequest, id: UUID) -> HttpResponse:
    action = get_object_or_404(queries.actions(request.user), id=id)
    return _in_place(request, lambda: services.cancel(request.user, action), "web:action", id)


@previewed
def new(request: HttpRequest) -> HttpResponse:
    return _confirm(request, lambda: previews.request_in(request.GET))


@previewed
def rest(request: HttpRequest, id: UUID) -> HttpResponse:
    """Previews or starts an action on the targets that an earlier action did not reach."""
    return _confirm(request, lambda: services.continuation(request.user, id), id)


@previewed
def undo(request: HttpRequest, id: UUID) -> HttpResponse:
    return _confirm(request, lambda: ActionRequest(Verb.RESUME, undoes=id), id)


def _in_place(request: HttpRequest, act: Callable[[], Action], back: str, id: UUID) -> HttpResponse:
    """Runs `act` for a button that live.js submits without leaving the page."""
    try:
        act()
    except RequestRefusedError as refusal:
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
    request: HttpRequest, read_request: Callable[[], ActionRequest], earlier_id: UUID | None = None
) -> HttpResponse:
    """Shows the preview of an action request, or starts the action if the user has confirmed it."""
    earlier = queries.actions(request.user).filter(id=earlier_id).first() if earlier_id else None
    try:
        page = _PreviewPage(request, previews.limited(read_request(), request.GET), earlier)
        return page.post() if request.method == "POST" else page.get()
    except RequestRefusedError as refusal:
        return _refused(request, refusal, earlier)


@dataclass
class _PreviewPage:
    request: HttpRequest
    action_request: ActionRequest
    earlier: Action | None
    """The action that the request continues or undoes."""

    def get(self) -> HttpResponse:
        continued = self.earlier if self.action_request.after else None
        initial = {"reason": continued.reason, "rate": continued.rate} if continued else {}
        return self._render(previews.ConfirmationForm(self.action_request.verb, initial=initial))

    def post(self) -> HttpResponse:
        form = previews.ConfirmationForm(self.action_request.verb, self.request.POST)
        token = previews.ConfirmationTokenForm(self.request.POST)
        if not (form.is_valid() and token.is_valid()):
            notice = "" if token.is_valid() else "The form was incomplete. Here is a new preview."
            return self._render(form, notice, HTTPStatus.BAD_REQUEST)
        shown, digest = token.narrow(self.action_request)
        options = {**form.cleaned_data, "expect": digest, "key": str(token.cleaned_data["key"])}
        try:
            action = services.start(self.request.user, shown, **options)
        except RequestRefusedError as refusal:
            if refusal.code not in _CONFLICTS:
                raise
            return self._render(form, _CONFLICTS[refusal.code], refusal.status)
        return redirect("web:action", id=action.id)

    def _render(self, form: Form, notice: str = "", status: int = HTTPStatus.OK) -> HttpResponse:
        plan = services.plan(self.request.user, self.action_request)
        if len(plan.pending) <= 1 and "rate" not in form.errors:
            form.fields["rate"].widget = form.fields["rate"].hidden_widget()
        context = {
            "plan": plan,
            "origin": origins.of_request(self.request.user, self.action_request),
            "earlier": self.earlier,
            "pending": plan.pending,
            "deleting": [target for target in plan.targets if target.deleting],
            "schedules": any(target.kind == "CronOperation" for target in plan.pending),
            "skipped": previews.skipped(plan),
            "trial": previews.allows_trial(plan) and previews.TRIAL,
            "token_fields": previews.confirmation_token(plan),
            "form": form,
            "notice": notice,
        }
        template = "web/actions/preview.html"
        return Page(self.request).render(template, context, section="actions", status=status)


def _refused(
    request: HttpRequest, refusal: RequestRefusedError, earlier: Action | None = None
) -> HttpResponse:
    divisible = refusal.code == "too_many_targets" and "limit" not in request.GET
    context = {"refusal": refusal, "earlier": earlier, "most": divisible and MAX_TARGETS}
    template = "web/actions/refused.html"
    return Page(request).render(template, context, section="actions", status=refusal.status)
