"""Users and their ways in. None of this can be rebuilt from a cluster."""

import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """Our own model from the start, because Django cannot swap it once there is data."""

    REQUIRED_FIELDS = []


class Installation(models.Model):
    """The one row of generated values that all web replicas must agree on."""

    id = models.PositiveSmallIntegerField(primary_key=True)
    secret_key = models.TextField()
    cookie_suffix = models.TextField()

    def __str__(self) -> str:
        return self.cookie_suffix

    @classmethod
    def current(cls) -> "Installation":
        fresh = {"secret_key": secrets.token_urlsafe(50), "cookie_suffix": secrets.token_hex(4)}
        return cls.objects.get_or_create(id=1, defaults=fresh)[0]


class SignInLink(models.Model):
    """An unused sign-in link. Only a hash of its key is kept."""

    digest = models.TextField(primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"for {self.user} until {self.expires_at}"


class SignInAttempt(models.Model):
    """A recent password attempt that has not succeeded."""

    username = models.TextField()
    address = models.TextField()
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.username} from {self.address}"
