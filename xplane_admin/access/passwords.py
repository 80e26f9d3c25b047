"""A local user's change of their own password."""

from http import HTTPStatus

from django.conf import settings
from django.contrib.auth import password_validation, update_session_auth_hash
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from xplane_admin.access import throttle
from xplane_admin.access.models import User
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.models import APPLIED

VERB = "change_password"
SWITCHED_OFF = "Password sign-in is switched off."


def why_unchangeable(user: User) -> str:
    """Why the user cannot change their password, or "" if they can."""
    if not user.is_local:
        return "You sign in through your organisation's provider, which keeps your password."
    if not settings.XPLANE_PASSWORD_SIGN_IN:
        return SWITCHED_OFF
    if not user.has_usable_password():
        return f"You have no password. `xplane-admin changepassword {user.username}` sets one."
    return ""


def change(request: HttpRequest, user: User, current: str, new: str) -> None:
    """Changes the user's password and ends their other sessions. Their tokens keep working."""
    with refusals.audited(user, VERB, trail.AuditSubject("User", user.username)):
        _check(request, user, current, new)
    store(user, user, new)
    if request.session.session_key:
        update_session_auth_hash(request, user)


@transaction.atomic
def store(actor: trail.Actor, user: User, new: str) -> None:
    """Saves a password that the caller has validated, and writes the audit record."""
    user.set_password(new)
    user.save(update_fields=["password"])
    trail.note(actor, VERB, trail.AuditSubject("User", user.username), APPLIED)


def _check(request: HttpRequest, user: User, current: str, new: str) -> None:
    if why := why_unchangeable(user):
        raise refusals.denied(why, "no_password")
    # Without the throttle, somebody with a stolen session could guess the password for ever.
    if not throttle.admit(request, user.username):
        raise trail.RequestRefusedError("throttled", throttle.WAIT, HTTPStatus.TOO_MANY_REQUESTS)
    if not user.check_password(current):
        raise refusals.denied("The current password is wrong.", "wrong_password")
    throttle.reset(request, user.username)
    try:
        password_validation.validate_password(new, user)
    except ValidationError as error:
        why = " ".join(error.messages)
        raise refusals.invalid(why, "weak_password") from None
