import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from xplane_admin.access import directory, passwords
from xplane_admin.audit import trail
from xplane_admin.audit.models import APPLIED
from xplane_admin.management import database


class Command(changepassword.Command):
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> str | None:
        database.require_migrated()
        said = super().handle(*args, **options)
        subject = trail.Subject("User", options["username"] or getpass.getuser())
        trail.note(directory.COMMAND, passwords.VERB, subject, APPLIED)
        return said
