"""Portable database claims, for any provider to bind."""

from reconcilers.claims.kinds import ClaimKind
from reconcilers.resource.schema import Model


class PostgreSQLFields(Model):
    """A request for a PostgreSQL database."""

    engine_version: str | None = None
    """The lowest major version that will do, such as "16"."""


POSTGRESQL_INSTANCE = ClaimKind(
    "database.crossplane.io/v1alpha1", "PostgreSQLInstance", fields=PostgreSQLFields
)
