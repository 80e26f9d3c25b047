"""Starts browser sessions, and records sign-in attempts in the audit trail."""

from datetime import timedelta

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.utils import timezone

from xplane_admin.access import throttle
from xplane_admin.access.models import User
from xplane_admin.audit import trail
from xplane_admin.audit.middleware import address
from xplane_admin.audit.models import APPLIED, REFUSED, Record

VERB = "sign_in"
MAX_FAILURES = 200
"""The most failures recorded in one throttle window, so that strangers cannot fill the disk."""

_UNKNOWN_USER = trail.SystemActor("(unknown)")
_LIMIT_REACHED = " There are too many failures to record them all."


def start(request: HttpRequest, user: User, how: str) -> None:
    SessionStore.clear_expired()
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    # An instant, because a number of seconds would count anew from each change to the session.
    end = timezone.now() + timedelta(hours=settings.XPLANE_OIDC_SESSION_HOURS)
    request.session.set_expiry(None if user.is_local else end)
    trail.note(user, VERB, trail.AuditSubject("User", user.username), APPLIED, how)


def note_failure(request: HttpRequest, why: str, username: str = "") -> None:
    """Records a failed sign-in. An unknown username is left out: it may be a mistyped password."""
    since = timezone.now() - throttle.WINDOW
    recent = Record.objects.filter(verb=VERB, outcome=REFUSED, at__gt=since)
    room = MAX_FAILURES - recent.count()
    repeated = why == throttle.WAIT and recent.filter(address=address(request), detail=why).exists()
    if room > 0 and not repeated:
        user = User.objects.filter(username=username).first()
        subject = trail.AuditSubject("User", user.username if user else "")
        trail.note(
            user or _UNKNOWN_USER, VERB, subject, REFUSED, why + _LIMIT_REACHED * (room == 1)
        )


def keep_signed_in(request: HttpRequest, edited: User) -> None:
    """Keeps an admin signed in after they set their own password, which would end the session."""
    if edited == request.user and request.session.session_key:
        auth.update_session_auth_hash(request, edited)
