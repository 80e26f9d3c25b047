"""The OpenID Connect client: the authorization code flow, with PKCE."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from joserfc.errors import JoseError

log = structlog.get_logger(__name__)

TIMEOUT = 5
Claims = dict[str, Any]


class SignOnError(Exception):
    """Single sign-on failed. The message says why, and is safe to show to the user."""

    def __init__(self, message: str, status: int = HTTPStatus.FORBIDDEN) -> None:
        super().__init__(message)
        self.status = status


def begin(request: HttpRequest, landing: str) -> str:
    """Returns the provider's URL, and keeps the state, nonce and verifier in the session."""
    client, callback = _client(), request.build_absolute_uri(reverse("sign-on-callback"))
    with _translate_errors():
        attempt = client.create_authorization_url(callback)
    client.save_authorize_data(request, redirect_uri=callback, landing=landing, **attempt)
    return str(attempt["url"])


def landing(request: HttpRequest) -> str | None:
    """The page to show after sign-on, or None if this browser has no sign-on under way."""
    attempt = _client().framework.get_state_data(request.session, request.GET.get("state"))
    return str(attempt["landing"]) if attempt else None


def finish(request: HttpRequest) -> Claims:
    """Exchanges the callback's code for the user's verified claims."""
    client = _client()
    try:
        with _translate_errors():
            token = client.authorize_access_token(request)
            if "id_token" not in token:
                raise SignOnError("The sign-on provider sent no ID token.", HTTPStatus.BAD_GATEWAY)
            claims: Claims = dict(token["userinfo"])
            wanted = settings.XPLANE_OIDC_GROUPS_CLAIM, settings.XPLANE_OIDC_USERNAME_CLAIM
            # Some providers keep the ID token small, and tell the rest only when asked.
            lacking = any(claim(claims, name) is None for name in wanted)
            if lacking and "userinfo_endpoint" in client.server_metadata:
                claims = dict(client.userinfo(token=token)) | claims
            return claims
    finally:
        client.framework.clear_state_data(request.session, request.GET.get("state"))


def claim(claims: Claims, name: str) -> Any:
    """Looks up a claim by its whole name, which may contain dots, or else as a dotted path."""
    if name in claims:
        return claims[name]
    first, _, rest = name.partition(".")
    return claim(claims[first], rest) if isinstance(claims.get(first), dict) else None


def is_overage(claims: Claims, name: str) -> bool:
    """Whether the provider says that the claim has values, and has left them out.

    `_claim_names` is OpenID's pointer to claims that are kept elsewhere. Entra ID sends it, or
    `hasgroups`, for a user with more groups than fit in a token.
    """
    if claim(claims, name):
        return False
    elsewhere = claims.get("_claim_names")
    if isinstance(elsewhere, dict) and {name, name.partition(".")[0]} & elsewhere.keys():
        return True
    return name == "groups" and claims.get("hasgroups") in (True, "true")


def _client() -> DjangoOAuth2App:
    """Makes a client. Each fetches the provider's keys and endpoints, and so notices an outage."""
    issuer = settings.XPLANE_OIDC_ISSUER
    return DjangoOAuth2App(
        DjangoIntegration("oidc"),
        "oidc",
        client_id=settings.XPLANE_OIDC_CLIENT_ID,
        client_secret=settings.XPLANE_OIDC_CLIENT_SECRET or None,
        issuer=issuer,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *settings.XPLANE_OIDC_SCOPES])),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT,
        },
    )


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        log.warning("The OpenID provider gave no usable answer", error=str(error))
        raise SignOnError(
            "The sign-on provider is not answering properly. Try again shortly;"
            " the console's log has the cause.",
            HTTPStatus.BAD_GATEWAY,
        ) from None
    except (AuthlibBaseError, JoseError) as error:
        cause = f"{error.error}: {error.description}" if error.description else str(error.error)
        raise SignOnError(
            f"Sign-on was refused ({cause[:300]}). Try again, or show this to an admin."
        ) from None
