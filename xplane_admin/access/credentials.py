"""API tokens and one-time sign-in links. Each is shown once, and only its hash is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from xplane_admin.access.models import SignInLink, User

LINK_LIFE = timedelta(hours=1)


def create_token(user: User, life: timedelta | None = None) -> str:
    token: str = AuthToken.objects.create(user, expiry=life)[1]
    return token


def revoke_tokens(user: User) -> int:
    count: int = AuthToken.objects.filter(user=user).delete()[0]
    return count


def create_link(user: User) -> str:
    """The path of a new link. Its key is in the query, which our logs leave out."""
    now, key = timezone.now(), secrets.token_urlsafe(32)
    SignInLink.objects.filter(expires_at__lte=now).delete()
    SignInLink.objects.create(digest=_digest(key), user=user, expires_at=now + LINK_LIFE)
    return f"{reverse('sign-in-link')}?key={key}"


def redeem_link(key: str) -> User | None:
    """Uses the link up. Of two requests that race, only the one that deletes it wins."""
    links = SignInLink.objects.filter(
        digest=_digest(key), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    return link.user if link and link.delete()[0] else None


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
