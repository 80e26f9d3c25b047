"""`xplane-admin access`: manages users, groups and grants."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from getpass import getpass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from xplane_admin.access import queries, services
from xplane_admin.access.file import exporting
from xplane_admin.access.models import Grant, Level
from xplane_admin.access.queries import group_named, user_named
from xplane_admin.access.services import COMMAND
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.management import access_file, database

_VERBS = {
    "list": ("print all users, groups and grants",),
    "add-user": ("add a user, who has no password yet", "user"),
    "password": ("set a user's password, from the terminal or standard input", "user"),
    "disable": ("stop a user's sessions and tokens from working", "user"),
    "enable": ("undo that", "user"),
    "remove-user": ("delete a user, with their grants and tokens", "user"),
    "add-group": ("add a group", "group"),
    "remove-group": ("delete a group, with its grants", "group"),
    "open-group": ("let the sign-on provider's group of the same name join a group", "group"),
    "close-group": ("undo that, and remove the members that the provider gave", "group"),
    "join": ("put a user in a group", "user", "group"),
    "leave": ("take a user out of a group", "user", "group"),
    "grant": ("give a user or a group a role",),
    "revoke": ("take a role back",),
    "diff": ("show what applying an access file would change, and exit with 1 if anything",),
    "apply": ("make the groups and grants match an access file",),
    "export": ("print the groups and grants as an access file",),
}


class Command(BaseCommand):
    help = "Manages users, groups and grants."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        for verb, (does, *names) in _VERBS.items():
            arguments = verbs.add_parser(verb, help=does)
            for name in names:
                arguments.add_argument(name, metavar=name.upper())
        for verb in ("diff", "apply"):
            access_file.add_arguments(verbs.choices[verb])
        for arguments in (verbs.choices["grant"], verbs.choices["revoke"]):
            arguments.add_argument("role", choices=Level.values)
            holder = arguments.add_mutually_exclusive_group(required=True)
            holder.add_argument("--user", default="")
            holder.add_argument("--group", default="")
            for place in ("cluster", "namespace"):
                arguments.add_argument(
                    f"--{place}",
                    type=_non_empty_name,
                    help=f"a name, or a pattern such as 'prod-*'. Default: every {place}",
                )

    def handle(self, *args: Any, verb: str, **options: Any) -> str:
        if verb in ("diff", "apply"):
            access_file.run(self, options, dry_run=verb == "diff")
            return ""
        database.require_migrated()
        if verb == "export":
            return exporting.export()
        user, group = options.get("user", ""), options.get("group", "")
        try:
            if verb == "list":
                lines = _listing()
            elif verb in ("grant", "revoke"):
                place = {name: options[name] or "" for name in ("cluster", "namespace")}
                change = self._grant if verb == "grant" else _revoke
                lines = [change(options["role"], user, group, place)]
            else:
                _change(verb, user, group)
                lines = []
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        except RequestRefusedError as error:
            raise CommandError(str(error)) from None
        # Names from a sign-on provider may hold control characters, which must be escaped.
        return "\n".join(line if line.isprintable() else ascii(line) for line in lines)

    def _grant(self, role: str, user: str, group: str, place: dict[str, str]) -> str:
        new = services.grant(COMMAND, role, user=user, group=group, **place)
        if new.warning:
            self.stderr.write(f"Note: {new.warning}")
        return f"The {new.holder} is now {new}."


def _non_empty_name(name: str) -> str:
    """Rejects an empty name, because a script's unset variable would otherwise grant everything."""
    if not name.strip():
        raise ArgumentTypeError("it is empty. To mean them all, leave the option out")
    return name


def _change(verb: str, user: str, group: str) -> None:
    match verb:
        case "add-user":
            services.add_user(COMMAND, user)
        case "password":
            services.change_user(COMMAND, user_named(user), password=_password())
        case "disable" | "enable":
            services.change_user(COMMAND, user_named(user), active=verb == "enable")
        case "remove-user":
            services.remove_user(COMMAND, user_named(user))
        case "add-group":
            services.add_group(COMMAND, group)
        case "remove-group":
            services.remove_group(COMMAND, group_named(group))
        case "open-group" | "close-group":
            services.change_group(COMMAND, group_named(group), from_provider=verb == "open-group")
        case "join":
            services.change_user(COMMAND, user_named(user), add_groups=[group])
        case "leave":
            services.change_user(COMMAND, user_named(user), remove_groups=[group])


def _password() -> str:
    typed = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if not typed:
        raise CommandError("the password is empty")
    return typed


def _revoke(role: str, user: str, group: str, place: dict[str, str]) -> str:
    if place["cluster"] == "*":
        place["cluster"] = ""
    holder = {"user": user_named(user)} if user else {"group": group_named(group)}
    wanted = Grant(role=role, **holder, **place)
    held = Grant.objects.filter(role=role, **holder, **place).first()
    if not held:
        raise CommandError(f"the {wanted.holder} has no grant as {wanted}")
    services.revoke(COMMAND, held)
    again = " Applying the access file will grant it again." * held.declared
    return f"The {held.holder} is no longer {held}.{again}"


def _listing() -> list[str]:
    lines = []
    for user in queries.users():
        notes = ["superuser"] * user.is_superuser + ["disabled"] * (not user.is_active)
        notes += ["no password"] * (user.is_local and not user.has_usable_password())
        lines.append(" ".join([f"user {user}", *(f"({note})" for note in notes)]))
    for group in queries.groups():
        source = " (single sign-on)" * queries.is_from_provider(group)
        source += " (access file)" * hasattr(group, "declared")
        members = ", ".join(map(str, group.user_set.all())) or "no members"
        lines.append(f"group {group}{source}: {members}")
    held = Grant.objects.select_related("user", "group").order_by("cluster", "namespace", "id")
    return lines + [
        f"grant to {one.holder}: {one}" + " (access file)" * one.declared for one in held
    ]
