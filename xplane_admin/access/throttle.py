"""Limits password guessing. Counted in PostgreSQL, so that it holds across replicas."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from xplane_admin.access.models import SignInAttempt
from xplane_admin.audit.middleware import address

WINDOW = timedelta(minutes=5)
PER_USERNAME = 10
PER_ADDRESS = 50


def admit(request: HttpRequest, username: str) -> bool:
    """Counts an attempt before its password is checked, so that parallel guesses count too."""
    attempts = SignInAttempt.objects
    attempts.filter(at__lt=timezone.now() - WINDOW).delete()
    attempt = attempts.create(username=username, address=address(request))
    if (
        attempts.filter(username=username).count() > PER_USERNAME
        or attempts.filter(address=attempt.address).count() > PER_ADDRESS
    ):
        attempt.delete()  # or retrying would prolong the wait for ever
        return False
    return True


def forgive(request: HttpRequest, username: str) -> None:
    SignInAttempt.objects.filter(username=username, address=address(request)).delete()
