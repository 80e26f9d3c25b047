"""`xplane-admin createsuperuser`: Django's command, with a record in the audit trail."""

from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from xplane_admin.access import services
from xplane_admin.access.models import User
from xplane_admin.management import database


class Command(createsuperuser.Command):
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        database.require_migrated()
        superusers = User.objects.filter(is_superuser=True)
        # Django's command does not say whom it made.
        before = list(superusers.values_list("pk", flat=True))
        super().handle(*args, **options)
        for user in superusers.exclude(pk__in=before):
            services.note_superuser(user)
