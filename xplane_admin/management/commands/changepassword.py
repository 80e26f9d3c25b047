"""`xplane-admin changepassword`: sets a user's password."""

import getpass
from typing import Any

from django.contrib.auth import password_validation
from django.contrib.auth.management.commands import changepassword
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from xplane_admin.access import passwords, queries, services
from xplane_admin.management import database


class Command(changepassword.Command):
    """Saves only the password.

    Django's command saves the whole user as loaded before the prompt, which would re-enable a user
    who was disabled in the meantime.
    """

    requires_migrations_checks = False

    def handle(self, *args: Any, username: str | None, **options: Any) -> str:
        database.require_migrated()
        try:
            user = queries.user_named(username or getpass.getuser())
            new = getpass.getpass(f"New password for {user}: ")
            password_validation.validate_password(new, user)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        if getpass.getpass("The same again: ") != new:
            raise CommandError("the two passwords differ")
        passwords.store(services.COMMAND, user, new)
        return f"The password of {user} is changed."
