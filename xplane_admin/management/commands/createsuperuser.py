from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from xplane_admin.management import database


class Command(createsuperuser.Command):
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        database.require_migrated()
        super().handle(*args, **options)
