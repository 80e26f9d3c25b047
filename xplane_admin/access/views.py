"""Signing in, by password or by link."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from xplane_admin.access import credentials, throttle

LINK_EXPIRED = (
    "That sign-in link has expired or was already used."
    " To get another, run `xplane-admin demo --link` (or `up --link`),"
    " or on a server `xplane-admin token link USER`."
)


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        if not throttle.admit(self.request, username):
            minutes = throttle.WINDOW.seconds // 60
            raise ValidationError(
                f"Too many failed attempts. Try again in {minutes} minutes.", code="throttled"
            )
        cleaned = super().clean()
        throttle.forgive(self.request, username)
        return cleaned


class SignInView(LoginView):
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        expired = self.request.method == "GET" and self.request.GET.get("link") == "expired"
        return super().get_context_data(notice=LINK_EXPIRED if expired else "", **kwargs)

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
    """Always redirects, so that no page has the key in its address to pass on as a Referer."""
    if user := credentials.redeem_link(request.GET.get("key", "")):
        auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    signed_in = request.user.is_authenticated
    response = redirect(
        settings.LOGIN_REDIRECT_URL if signed_in else f"{reverse('login')}?link=expired"
    )
    response["Referrer-Policy"] = "no-referrer"
    return response
