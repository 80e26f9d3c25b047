"""Signing in: by password, by link, or through the OpenID provider."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from xplane_admin.access import (
    credentials,
    identities,
    middleware,
    oidc,
    passwords,
    sessions,
    throttle,
)
from xplane_admin.audit import trail

LINK_EXPIRED = (
    "That sign-in link has expired or was already used."
    " To get another, run `xplane-admin demo --link` (or `up --link`),"
    " or on a server `xplane-admin token link USER`."
)
NOT_DONE = "Your session had ended, so nothing was changed. Sign in, then do it again."
NO_PROVIDER = "Single sign-on is not set up on this console."
NO_ATTEMPT = "That sign-on took too long, or was begun in another browser. Please start again."
DISABLED = "Your account on this console is disabled. Ask one of its admins."
SIGN_ON_SECONDS = 900


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        if not throttle.admit(self.request, username):
            sessions.note_failure(self.request, throttle.WAIT, username)
            raise ValidationError(throttle.WAIT, code="throttled")
        try:
            cleaned = super().clean()
        except ValidationError:
            sessions.note_failure(self.request, "The name or password was not accepted.", username)
            raise
        throttle.reset(self.request, username)
        return cleaned

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        # With a password, a single sign-on user could keep groups that the provider has removed.
        if not user.is_local:
            raise self.get_invalid_login_error()


class SignInView(LoginView):
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        notice = ""
        if self.request.method == "GET" and self.request.GET.get("link") == "expired":
            notice = LINK_EXPIRED
        elif self.request.method == "GET" and middleware.UNSENT in self.request.GET:
            notice = NOT_DONE
        return super().get_context_data(notice=notice, **_sign_in_methods(), **kwargs)

    def post(self, request: HttpRequest, *args: str, **kwargs: Any) -> HttpResponse:
        if not settings.XPLANE_PASSWORD_SIGN_IN:
            return _error_page(request, passwords.SWITCHED_OFF, HTTPStatus.FORBIDDEN)
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sessions.start(self.request, form.get_user(), "With a password.")
        return HttpResponseRedirect(self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = 429
            response["Retry-After"] = throttle.WINDOW.seconds
        return response


@login_not_required
@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    """Redeems a one-time link. Always redirects, so that no page leaks the key as a Referer."""
    if user := credentials.redeem_link(request.GET.get("key", "")):
        sessions.start(request, user, "With a one-time link.")
    signed_in = request.user.is_authenticated
    response = redirect(
        settings.LOGIN_REDIRECT_URL if signed_in else f"{reverse('login')}?link=expired"
    )
    response["Referrer-Policy"] = "no-referrer"
    return response


@login_not_required
@never_cache
@require_GET
def sign_on(request: HttpRequest) -> HttpResponse:
    """Redirects to the OpenID provider.

    A link leads here, not a form. For a form, the content security policy's `form-action` would
    have to name every host that the provider redirects through.
    """
    if not settings.XPLANE_OIDC_ISSUER:
        return _error_page(request, NO_PROVIDER, HTTPStatus.NOT_FOUND)
    landing = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(landing, request.get_host(), request.is_secure()):
        landing = settings.LOGIN_REDIRECT_URL
    if not throttle.admit(request, None):
        return _error_page(request, throttle.WAIT, HTTPStatus.TOO_MANY_REQUESTS, landing)
    try:
        provider = oidc.begin(request, landing)
    except oidc.SignOnError as error:
        sessions.note_failure(request, str(error))
        return _error_page(request, str(error), error.status, landing)
    if not request.user.is_authenticated:
        # Any visitor can create this session, so it must not be stored for long.
        SessionStore.clear_expired()
        request.session.set_expiry(SIGN_ON_SECONDS)
    return HttpResponseRedirect(provider)


@login_not_required
@never_cache
@require_GET
def sign_on_callback(request: HttpRequest) -> HttpResponse:
    if not settings.XPLANE_OIDC_ISSUER:
        return _error_page(request, NO_PROVIDER, HTTPStatus.NOT_FOUND)
    if (landing := oidc.landing(request)) is None:
        return _error_page(request, NO_ATTEMPT, HTTPStatus.BAD_REQUEST)
    try:
        user = identities.sync_user(oidc.finish(request))
    except oidc.SignOnError as error:
        sessions.note_failure(request, str(error))
        return _error_page(request, str(error), error.status, landing)
    if not user.is_active:
        sessions.note_failure(request, "The account is disabled.", user.username)
        return _error_page(request, DISABLED, HTTPStatus.FORBIDDEN, landing)
    throttle.reset(request, None)
    how = f"Through the OpenID provider. {user.identity.groups_problem}"
    sessions.start(request, user, how.strip())
    return HttpResponseRedirect(landing)


def not_allowed(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Renders the 403 page, and gives the reason to the audit trail."""
    trail.explain_refusal(str(exception))
    return defaults.permission_denied(request, exception)


def _sign_in_methods() -> dict[str, Any]:
    return {
        "provider": settings.XPLANE_OIDC_NAME if settings.XPLANE_OIDC_ISSUER else "",
        "passwords": settings.XPLANE_PASSWORD_SIGN_IN,
    }


def _error_page(request: HttpRequest, problem: str, status: int, landing: str = "") -> HttpResponse:
    context = {"problem": problem, "next": landing, **_sign_in_methods()}
    return render(request, "registration/login.html", context, status=status)
