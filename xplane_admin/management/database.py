"""What commands check before they use PostgreSQL."""

import time

import psycopg
from django.core.management.base import CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def require_migrated(*, patience: float = 0) -> None:
    """Raises a one-line `CommandError` unless the database answers and is up to date."""
    _require_reachable(time.monotonic() + patience)
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("the database lacks migrations: run `xplane-admin migrate` first")


def _require_reachable(deadline: float) -> None:
    while True:
        try:
            # Not through the pool, which would report its own timeout and hide the cause.
            psycopg.connect(**connection.get_connection_params()).close()
            return
        except psycopg.Error as error:
            if time.monotonic() >= deadline:
                cause = str(error).partition("\n")[0]
                raise CommandError(f"cannot use PostgreSQL (DATABASE_URL): {cause}") from None
        time.sleep(0.5)
