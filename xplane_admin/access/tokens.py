"""Issuing and revoking API tokens: who may, within which limits, and the audit record."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from xplane_admin.access import credentials, rights
from xplane_admin.access.models import Level, Token, User
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.models import APPLIED

MAX_NAME = 100
MAX_PER_USER = 100
KEPT_AFTER_EXPIRY = timedelta(days=30)

one_line = RegexValidator(r"[\x00-\x1f\x7f-\x9f]", "Use no control characters.", inverse_match=True)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, validators=[one_line], help_text="What it is for.")
    days = forms.IntegerField(label="Days until it expires", min_value=1)
    read_only = forms.BooleanField(label="Read-only", required=False)

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, initial={"days": credentials.default_days()})
        most, days = settings.XPLANE_TOKEN_MAX_DAYS, self.fields["days"]
        days.validators.append(MaxValueValidator(most))
        days.help_text = f"At most {most}."


def visible(user: rights.AnyUser) -> QuerySet[Token]:
    """The tokens that the user may list and revoke."""
    every = Token.objects.select_related("user__identity", "parent")
    return every if rights.of(user).allows(Level.ADMIN) else every.filter(user=user.pk or 0)


def issue(
    actor: trail.Actor,
    owner: User,
    name: str,
    days: int | None = None,
    read_only: bool = False,
    *,
    parent: Token | None = None,
    unique: bool = False,
) -> tuple[Token, str]:
    """Creates a token, and returns it with its secret. `parent` is the token that made the request,
    if any. With `unique`, a name that an unexpired token already has is refused."""
    asked_for = trail.AuditSubject("Token", name)
    with refusals.audited(actor, "create_token", asked_for), transaction.atomic():
        _lock(owner)
        if parent and not Token.objects.filter(id=parent.id).exists():
            raise refusals.denied("This token has just been revoked.")
        _prune_and_check_limit(owner)
        if unique:
            _check_unique(owner, name)
        token, secret = credentials.new_token(owner, name, _expiry(days, parent), read_only, parent)
        detail = _describe(token) + (f" Made with the token {parent.id}." if parent else "")
        trail.note(actor, "create_token", _subject(token), APPLIED, detail)
    return token, secret


def descendants(token: Token) -> list[Token]:
    """The tokens that were made with this token, directly or through other tokens."""
    found: list[Token] = []
    level = [token]
    while level := list(Token.objects.filter(parent__in=level).select_related("user")):
        found += level
    return found


@transaction.atomic
def revoke(actor: trail.Actor, token: Token) -> int:
    """Revokes the token and its descendants, and returns how many that was. Descendants go too,
    because whoever holds a leaked token can make more."""
    _lock(token.user)
    others = descendants(token)
    if not Token.objects.filter(id=token.id).delete()[0]:
        return 0
    trail.note(actor, "revoke_token", _subject(token), APPLIED, _describe(token))
    for other in others:
        detail = f"{_describe(other)} Revoked with the token {token.id}, which it came from."
        trail.note(actor, "revoke_token", _subject(other), APPLIED, detail)
    return 1 + len(others)


def _lock(owner: User) -> None:
    """Locks the user's row, so that their tokens are issued and revoked one at a time."""
    User.objects.select_for_update().filter(pk=owner.pk).exists()


def _prune_and_check_limit(owner: User) -> None:
    now = timezone.now()
    owner.tokens.filter(expires_at__lt=now - KEPT_AFTER_EXPIRY).delete()
    if owner.tokens.filter(expires_at__gt=now).count() >= MAX_PER_USER:
        message = f"A user may have {MAX_PER_USER} live tokens at most. Revoke one first."
        raise refusals.conflict(message, "too_many_tokens")


def _check_unique(owner: User, name: str) -> None:
    if owner.tokens.filter(name=name, expires_at__gt=timezone.now()).exists():
        message = (
            f"You already have a live token named “{name}”, so no other was made. Its secret"
            " cannot be shown again. If you have lost that, revoke it; or choose another name."
        )
        raise refusals.conflict(message, "name_taken")


def _expiry(days: int | None, parent: Token | None) -> datetime:
    if days and days > (most := settings.XPLANE_TOKEN_MAX_DAYS):
        raise refusals.invalid(f"A token may last {most} days at most.", "life_too_long")
    wanted = timezone.now() + timedelta(days=days or credentials.default_days())
    if parent is None or wanted <= parent.expires_at:
        return wanted
    if days is None:
        return parent.expires_at
    raise refusals.denied(
        f"A token cannot make one that outlives it, and this one ends on"
        f" {parent.expires_at:%Y-%m-%d}. Ask for fewer days, or use the account page.",
        "outlives_token",
    )


def _subject(token: Token) -> trail.AuditSubject:
    return trail.AuditSubject("Token", token.name, uid=str(token.id))


def _describe(token: Token) -> str:
    power = "Read-only" if token.read_only else "Read and write"
    return f"{power}, for {token.user.username}, until {token.expires_at:%Y-%m-%d}."
