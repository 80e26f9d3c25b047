"""Turns the provider's claims into a user and their groups."""

import re
import secrets

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.db import connection, transaction
from django.utils import timezone

from xplane_admin.access import oidc
from xplane_admin.access.models import Identity, User
from xplane_admin.audit import trail
from xplane_admin.audit.models import APPLIED

MAX_GROUP_NAME = 150
MAX_USERNAME = 140
"""Leaves room for a suffix."""


@transaction.atomic
def admit(claims: oidc.Claims) -> User:
    """Only the issuer and the subject say who it is. Names and addresses can be chosen."""
    names = _group_names(claims)
    with connection.cursor() as cursor:
        # Sign-ins take turns, as two at once could both create a user, or choose one name.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s), 0)", [__name__])
    key = {"issuer": claims["iss"], "subject": claims["sub"]}
    identity = Identity.objects.filter(**key).first() or Identity(**key, user=_new_user(claims))
    identity.confirmed_at = timezone.now()
    identity.save()
    _set_groups(identity, names)
    return identity.user


def _new_user(claims: oidc.Claims) -> User:
    said = oidc.claim(claims, settings.XPLANE_OIDC_USERNAME_CLAIM) or claims.get("email")
    wanted = User.normalize_username(str(said or claims["sub"]))
    name = plain = re.sub(r"[^\w.@+-]+", "-", wanted)[:MAX_USERNAME]
    while User.objects.filter(username__iexact=name).exists():
        name = f"{plain}-{secrets.token_hex(3)}"
    user = User.objects.create(username=name, password=make_password(None))
    detail = f"The subject {claims['sub']} of {claims['iss']}."
    trail.note(user, "create_user", trail.Subject("User", name), APPLIED, detail)
    return user


def _group_names(claims: oidc.Claims) -> set[str]:
    # Providers leave the claim out for a user with no group, and some unwrap a list of one.
    said = oidc.claim(claims, settings.XPLANE_OIDC_GROUPS_CLAIM) or []
    names = [said] if isinstance(said, str) else said
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise oidc.SignOnError(
            f"The provider's claim {settings.XPLANE_OIDC_GROUPS_CLAIM!r} is not a list of names."
            " An admin should check XPLANE_OIDC_GROUPS_CLAIM."
        )
    if mapping := settings.XPLANE_OIDC_GROUP_MAP:
        return {mapping[name] for name in names if name in mapping}
    # A name that was cut to fit could be another group's.
    return {name for name in names if 0 < len(name) <= MAX_GROUP_NAME and name.isprintable()}


def _set_groups(identity: Identity, names: set[str]) -> None:
    """Takes away only what the provider gave, so memberships from an admin are kept."""
    Group.objects.bulk_create([Group(name=name) for name in names], ignore_conflicts=True)
    user, wanted = identity.user, set(Group.objects.filter(name__in=names))
    joined, left = wanted - set(user.groups.all()), set(identity.groups.all()) - wanted
    for groups in (user.groups, identity.groups):
        groups.add(*joined)
        groups.remove(*left)
    if changes := [
        f"{verb} {', '.join(sorted(group.name for group in which))}."
        for verb, which in (("Joined", joined), ("Left", left))
        if which
    ]:
        subject = trail.Subject("User", user.username)
        trail.note(user, "sync_groups", subject, APPLIED, " ".join(changes))
