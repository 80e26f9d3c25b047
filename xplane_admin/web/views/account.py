"""A user's own tokens and password, and everybody's tokens for an admin."""

from http import HTTPStatus
from typing import Any, cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from xplane_admin.access import passwords, rights, tokens
from xplane_admin.access.models import Level, User
from xplane_admin.audit.trail import RefusedError
from xplane_admin.web.pages import Page

PAGE_SIZE = 100
_DONE = {
    "revoked": "The token is revoked.",
    "password": "Your password is changed, and your other sessions have ended.",
}


def _password_field(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


class PasswordForm(forms.Form):
    current = _password_field("Current password", "current-password")
    new = _password_field("New password", "new-password", "8 characters or more, and not common.")
    again = _password_field("New password again", "new-password")

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.cleaned_data.get("new", again):
            raise forms.ValidationError("The two new passwords differ.")
        return again


@require_http_methods(["GET", "HEAD", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _account(request, done=_DONE.get(request.GET.get("done", "")))
    user, form = cast(User, request.user), tokens.TokenForm(request.POST)
    if not form.is_valid():
        return _account(request, HTTPStatus.BAD_REQUEST, token_form=form)
    try:
        token, secret = tokens.issue(user, user, **form.cleaned_data)
    except RefusedError as error:
        form.add_error(None, str(error))
        return _account(request, error.status, token_form=form)
    # No redirect: the secret would have to be stored to outlast it.
    return _account(request, made=token, secret=secret)


@sensitive_post_parameters()
@require_POST
def password(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(request.POST)
    if not form.is_valid():
        return _account(request, HTTPStatus.BAD_REQUEST, password_form=form)
    given = form.cleaned_data
    try:
        passwords.change(request, cast(User, request.user), given["current"], given["new"])
    except RefusedError as error:
        form.add_error(None, str(error))
        return _account(request, error.status, password_form=form)
    return redirect(f"{reverse('web:account')}?done=password")


@require_safe
def all_tokens(request: HttpRequest) -> HttpResponse:
    if not rights.of(request.user).allows(Level.ADMIN):
        raise PermissionDenied("Only an admin of every cluster may see everybody's tokens.")
    wanted = request.GET.get("q", "").replace("\0", "").strip()
    found = tokens.visible(request.user).filter(
        Q(user__username__icontains=wanted) | Q(name__icontains=wanted)
    )
    context = {
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        "done": _DONE.get(request.GET.get("done", "")),
    }
    return Page(request).render("web/account/tokens.html", context, section="account")


@require_POST
def revoke(request: HttpRequest, id: UUID) -> HttpResponse:
    tokens.revoke(cast(User, request.user), get_object_or_404(tokens.visible(request.user), id=id))
    back = "web:tokens" if "everybody" in request.POST else "web:account"
    return redirect(f"{reverse(back)}?done=revoked")


def _account(request: HttpRequest, status: int = HTTPStatus.OK, **shown: Any) -> HttpResponse:
    user = cast(User, request.user)
    held = rights.of(user)
    context = {
        "tokens": user.tokens.select_related("user"),
        "groups": user.groups.order_by("name"),
        "scopes": held.scopes,
        "sees_all_tokens": held.allows(Level.ADMIN),
        "token_days": settings.XPLANE_OIDC_TOKEN_DAYS,
        "no_password": passwords.obstacle(user),
        "token_form": tokens.TokenForm(),
        "password_form": PasswordForm(),
        **shown,
    }
    return Page(request).render("web/account/own.html", context, section="account", status=status)
