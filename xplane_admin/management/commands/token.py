import json
from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from xplane_admin.access import credentials, visibility
from xplane_admin.access.models import User
from xplane_admin.management import database

MAX_DAYS = 36500


class Command(BaseCommand):
    help = "Makes and revokes API tokens, and makes one-time sign-in links."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        for verb, does in {
            "create": "print a new API token",
            "revoke": "revoke all of the user's API tokens",
            "link": "print the path of a new one-time sign-in link",
            "bootstrap": "create the superuser if missing, and print a token and a link as JSON",
        }.items():
            verbs.add_parser(verb, help=does).add_argument("user", metavar="USER")
        verbs.choices["create"].add_argument(
            "--days", type=int, help="expire after this many days (default: never)"
        )

    def handle(self, *args: Any, verb: str, user: str, **options: Any) -> str:
        database.require_migrated()
        if verb == "bootstrap":
            admin = _superuser(user)
            token, link = credentials.create_token(admin), credentials.create_link(admin)
            return json.dumps({"token": token, "sign_in_path": link})
        if verb == "revoke":
            return f"Revoked {credentials.revoke_tokens(_existing(user))} token(s)."
        account = _active(_existing(user))
        if not visibility.has_access(account):
            self.stderr.write(f"Note: {user} is not a superuser, and so will see nothing.")
        if verb == "link":
            return credentials.create_link(account)
        return credentials.create_token(account, _life(options["days"]))


def _life(days: int | None) -> timedelta | None:
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise CommandError(f"--days must be from 1 to {MAX_DAYS}")
    return None if days is None else timedelta(days=days)


def _existing(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(User.normalize_username(name))
    except User.DoesNotExist:
        raise CommandError(
            f"there is no user {name!r}: make one with `xplane-admin createsuperuser`"
        ) from None


def _active(user: User) -> User:
    if not user.is_active:
        raise CommandError(f"the user {user.username!r} is disabled")
    return user


def _superuser(name: str) -> User:
    fresh = User(username=name)
    fresh.set_unusable_password()
    try:
        fresh.full_clean(validate_unique=False)
    except ValidationError as error:
        raise CommandError(f"{name!r} cannot be a username: {error.messages[0]}") from None
    user, _ = User.objects.get_or_create(
        username=fresh.username,
        defaults={"password": fresh.password, "is_superuser": True, "is_staff": True},
    )
    if not user.is_superuser:
        raise CommandError(f"the user {name!r} exists and is not a superuser: choose another name")
    return _active(user)
