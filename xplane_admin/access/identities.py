"""Turns the OpenID provider's claims into a user and their groups."""

import re
import secrets

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.db import transaction
from django.utils import timezone

from xplane_admin.access import credentials, oidc, services
from xplane_admin.access.models import Identity, ProviderGroup, User
from xplane_admin.audit import trail
from xplane_admin.audit.models import APPLIED

MAX_GROUP_NAME = 150
MAX_USERNAME = 140
"""Leaves room for the suffix that makes a username unique."""
OVERAGE = (
    "The sign-on provider sent no list of groups, because there are too many (a group overage)."
    " Its admin can have it send only the groups that are assigned to this application."
)


@transaction.atomic
def sync_user(claims: oidc.Claims) -> User:
    """Finds or creates the user with these claims, and updates their groups. Only the issuer and
    the subject identify a user, because people can choose their names and email addresses."""
    names = _group_names(claims)
    # Without the lock, two requests could each create a user or a group of the same name.
    services.lock()
    key = {"issuer": claims["iss"], "subject": claims["sub"]}
    identity = Identity.objects.filter(**key).first() or Identity.objects.create(
        **key, user=_new_user(claims), confirmed_at=timezone.now()
    )
    if oidc.is_overage(claims, settings.XPLANE_OIDC_GROUPS_CLAIM):
        _keep_groups(identity)
    else:
        _set_groups(identity, names)
    identity.save()
    return identity.user


def _new_user(claims: oidc.Claims) -> User:
    claimed = oidc.claim(claims, settings.XPLANE_OIDC_USERNAME_CLAIM) or claims.get("email")
    wanted = User.normalize_username(str(claimed or claims["sub"]))
    name = plain = re.sub(r"[^\w.@+-]+", "-", wanted)[:MAX_USERNAME]
    while User.objects.filter(username__iexact=name).exists():
        name = f"{plain}-{secrets.token_hex(3)}"
    user = User.objects.create(username=name, password=make_password(None))
    detail = f"The subject {claims['sub']} of {claims['iss']}."
    trail.note(user, "create_user", trail.AuditSubject("User", name), APPLIED, detail)
    return user


def _group_names(claims: oidc.Claims) -> set[str]:
    # Providers leave the claim out for a user with no group, and some unwrap a list of one.
    claimed = oidc.claim(claims, settings.XPLANE_OIDC_GROUPS_CLAIM) or []
    names = [claimed] if isinstance(claimed, str) else claimed
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise oidc.SignOnError(
            f"The provider's claim {settings.XPLANE_OIDC_GROUPS_CLAIM!r} is not a list of names."
            " An admin should check XPLANE_OIDC_GROUPS_CLAIM."
        )
    if mapping := settings.XPLANE_OIDC_GROUP_MAP:
        return {mapping[name] for name in names if name in mapping}
    # A name that was cut to fit could be another group's.
    return {name for name in names if 0 < len(name) <= MAX_GROUP_NAME and name.isprintable()}


def _keep_groups(identity: Identity) -> None:
    """Keeps a user's groups when the provider sent no list, but only for as long as a token would
    stay valid. Otherwise a user could keep a lost membership by joining many other groups."""
    if not identity.groups.exists():
        identity.confirmed_at, identity.groups_problem = timezone.now(), OVERAGE
    elif credentials.is_suspended(identity.user):
        raise oidc.SignOnError(
            f"{OVERAGE} The groups of {identity.user} were last confirmed too long ago, on"
            f" {identity.confirmed_at:%Y-%m-%d}. An admin of this console can remove them, and"
            " then add them by hand."
        )
    else:
        identity.groups_problem = (
            f"{OVERAGE} The groups of {identity.confirmed_at:%Y-%m-%d} are kept, but signing in is"
            f" refused {settings.XPLANE_OIDC_TOKEN_DAYS} days after that."
        )


def _joinable(names: set[str]) -> set[Group]:
    """Finds or creates the groups with these names, leaving out groups closed to the provider."""
    if settings.XPLANE_OIDC_GROUP_MAP:
        return {Group.objects.get_or_create(name=name)[0] for name in names}
    found = set(Group.objects.filter(name__in=names, provider__isnull=False))
    local = Group.objects.filter(provider=None).values_list("name", flat=True)
    taken = {name.lower() for name in local}
    new = [name for name in names - {group.name for group in found} if name.lower() not in taken]
    made = Group.objects.bulk_create(Group(name=name) for name in new)
    ProviderGroup.objects.bulk_create(ProviderGroup(group=group) for group in made)
    return found | set(made)


def _set_groups(identity: Identity, names: set[str]) -> None:
    """Makes the user's groups match the provider's. Memberships that an admin added are kept."""
    user, wanted = identity.user, _joinable(names)
    joined, left = wanted - set(user.groups.all()), set(identity.groups.all()) - wanted
    for groups in (user.groups, identity.groups):
        groups.add(*joined)
        groups.remove(*left)
    changes = services.describe_moves("Joined", joined) + services.describe_moves("Left", left)
    clashes = ", ".join(sorted(names - {group.name for group in user.groups.all()}))
    problem = clashes and (
        f"Not joined, because this console has a local group of the same name: {clashes}."
        " An admin can open that group to the sign-on provider."
    )
    if problem and problem != identity.groups_problem:
        changes.append(problem)
    identity.confirmed_at, identity.groups_problem = timezone.now(), problem
    if changes:
        subject = trail.AuditSubject("User", user.username)
        trail.note(user, "sync_groups", subject, APPLIED, " ".join(changes))
