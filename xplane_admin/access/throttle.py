"""Limits sign-in attempts. They are counted in PostgreSQL, so the limits hold across replicas."""

import ipaddress
from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from xplane_admin.access.models import SignInAttempt
from xplane_admin.audit.middleware import address

WINDOW = timedelta(minutes=5)
PER_USERNAME = 10
PER_ADDRESS = 50
WAIT = f"Too many failed attempts. Try again in {WINDOW.seconds // 60} minutes."


def admit(request: HttpRequest, username: str | None) -> bool:
    """Counts an attempt, and returns whether it is within the limits.

    Call this before checking the password, so that parallel guesses count too. `username` is None
    for single sign-on.
    """
    attempts = SignInAttempt.objects
    attempts.filter(at__lt=timezone.now() - WINDOW).delete()
    attempt = attempts.create(**_key(request, username))
    if (
        username is not None and attempts.filter(username=attempt.username).count() > PER_USERNAME
    ) or attempts.filter(address=attempt.address).count() > PER_ADDRESS:
        attempt.delete()  # or retrying would prolong the wait for ever
        return False
    return True


def reset(request: HttpRequest, username: str | None) -> None:
    """Clears the attempts with this username from this address, after one has succeeded."""
    SignInAttempt.objects.filter(**_key(request, username)).delete()


def _key(request: HttpRequest, username: str | None) -> dict[str, str]:
    source = _network(address(request))
    if username is None:
        # Counted apart, so that retries during the provider's outage leave passwords working.
        return {"username": "", "address": f"{source} to the provider"}
    digest = salted_hmac(__name__, username, algorithm="sha256").hexdigest()
    return {"username": digest, "address": source}


def _network(source: str) -> str:
    """The address to count against. For IPv6 that is the /64, which one client can choose from."""
    try:
        ip = ipaddress.IPv6Address(source)
    except ValueError:
        return source
    return str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))
