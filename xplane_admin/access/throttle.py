"""Limits password guessing. Counted in PostgreSQL, so that it holds across replicas."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from xplane_admin.access.models import SignInAttempt

WINDOW = timedelta(minutes=5)
PER_USERNAME = 10
PER_ADDRESS = 50


def admit(request: HttpRequest, username: str) -> bool:
    """Counts an attempt before its password is checked, so that parallel guesses count too."""
    attempts = SignInAttempt.objects
    attempts.filter(at__lt=timezone.now() - WINDOW).delete()
    attempt = attempts.create(username=username, address=_address(request))
    if (
        attempts.filter(username=username).count() > PER_USERNAME
        or attempts.filter(address=attempt.address).count() > PER_ADDRESS
    ):
        attempt.delete()  # or retrying would prolong the wait for ever
        return False
    return True


def forgive(request: HttpRequest, username: str) -> None:
    SignInAttempt.objects.filter(username=username, address=_address(request)).delete()


def _address(request: HttpRequest) -> str:
    forwarded = request.headers.get("X-Forwarded-For", "")
    if settings.XPLANE_BEHIND_TLS_PROXY and forwarded:
        # The proxy appends what it saw. Earlier entries are the client's own word.
        return forwarded.rpartition(",")[2].strip()
    return str(request.META.get("REMOTE_ADDR", ""))
