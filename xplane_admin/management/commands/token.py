"""`xplane-admin token`: manages API tokens and sign-in links."""

import json
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from xplane_admin.access import credentials, services, tokens, visibility
from xplane_admin.access.models import Token, User
from xplane_admin.audit import trail
from xplane_admin.audit.models import APPLIED
from xplane_admin.management import database

_ROW = "{:36}  {:10}  {:10}  {:10}  {:20}  {}"


class Command(BaseCommand):
    help = "Makes, lists and revokes API tokens, and makes one-time sign-in links."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        for verb, does in {
            "create": "print a new API token",
            "list": "list the user's API tokens, or everybody's",
            "revoke": "revoke one of the user's API tokens and those made with it, or all",
            "link": "print the path of a new one-time sign-in link",
            "bootstrap": "create the superuser if missing, and print a token and a link as JSON",
        }.items():
            optional = "?" if verb == "list" else None
            verbs.add_parser(verb, help=does).add_argument("user", metavar="USER", nargs=optional)
        create, revoke = verbs.choices["create"], verbs.choices["revoke"]
        create.add_argument("--name", default="command line", help="what it is for")
        create.add_argument(
            "--days", type=int, default=credentials.default_days(), help="default: %(default)s"
        )
        create.add_argument("--read-only", action="store_true", help="it can change nothing")
        which = revoke.add_mutually_exclusive_group(required=True)
        which.add_argument("token", metavar="TOKEN", nargs="?", help="its id or its name")
        which.add_argument("--all", action="store_true")

    def handle(self, *args: Any, verb: str, user: str, **options: Any) -> str:
        database.require_migrated()
        if verb == "list":
            return _listing(user)
        if verb == "revoke":
            return _revoke(_existing(user), options["token"])
        if verb == "bootstrap":
            admin = _superuser(user)
            token = _create(admin, {"name": "bootstrap", "days": settings.XPLANE_TOKEN_MAX_DAYS})
            return json.dumps({"token": token, "sign_in_path": _link(admin)})
        account = _active(_existing(user))
        if not visibility.has_access(account):
            self.stderr.write(f"Note: {user} has no grant, and so will see nothing.")
        return _link(account) if verb == "link" else _create(account, options)


def _create(user: User, options: dict[str, Any]) -> str:
    form = tokens.TokenForm(options)
    if not form.is_valid():
        raise CommandError(" ".join(f"--{name}: {why[0]}" for name, why in form.errors.items()))
    try:
        return tokens.issue(services.COMMAND, user, **form.cleaned_data)[1]
    except trail.RequestRefusedError as error:
        raise CommandError(str(error)) from None


def _link(user: User) -> str:
    if not user.is_local:
        raise CommandError(f"the user {user.username!r} signs in through the OpenID provider")
    trail.note(services.COMMAND, "create_link", trail.AuditSubject("User", user.username), APPLIED)
    return credentials.create_link(user)


def _listing(username: str | None) -> str:
    lines = [_ROW.format("ID", "ACCESS", "EXPIRES", "LAST USED", "USER", "NAME")]
    listed = _existing(username).tokens if username else Token.objects
    for token in listed.select_related("user"):
        access = "read-only" if token.read_only else "read-write"
        expires = "expired" if token.expired else f"{token.expires_at:%Y-%m-%d}"
        used = f"{token.last_used_at:%Y-%m-%d}" if token.last_used_at else "never"
        lines.append(_ROW.format(str(token.id), access, expires, used, str(token.user), token.name))
    return "\n".join(lines)


def _revoke(user: User, which: str | None) -> str:
    chosen = [token for token in user.tokens.all() if which in (None, str(token.id), token.name)]
    if which is not None and len(chosen) != 1:
        raise CommandError(
            f"{user} has {len(chosen)} tokens called {which!r}:"
            f" take an id from `xplane-admin token list {user}`"
        )
    revoked = sum(tokens.revoke(services.COMMAND, token) for token in chosen)
    return f"Revoked {revoked} token(s)."


def _existing(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(User.normalize_username(name))
    except User.DoesNotExist:
        raise CommandError(
            f"there is no user {name!r}: make one with `xplane-admin access add-user`"
            " or `createsuperuser`"
        ) from None


def _active(user: User) -> User:
    if not user.is_active:
        raise CommandError(f"the user {user.username!r} is disabled")
    return user


@transaction.atomic
def _superuser(name: str) -> User:
    fresh = User(username=name)
    fresh.set_unusable_password()
    try:
        fresh.full_clean(validate_unique=False)
    except ValidationError as error:
        raise CommandError(f"{name!r} cannot be a username: {error.messages[0]}") from None
    user, created = User.objects.get_or_create(
        username=fresh.username,
        defaults={"password": fresh.password, "is_superuser": True, "is_staff": True},
    )
    if created:
        services.note_superuser(user)
    if not user.is_superuser:
        raise CommandError(f"the user {name!r} exists and is not a superuser: choose another name")
    return _active(user)
