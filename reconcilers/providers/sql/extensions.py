"""The kind Extension."""

from pydantic import Field

from reconcilers import Managed, Model, Observation
from reconcilers.providers.postgres.server import ServerError
from reconcilers.providers.sql.names import Name
from reconcilers.providers.sql.session import Session, differences, refuse_move

_EXTENSION = """
    SELECT extname AS extension, extversion AS version, nspname AS schema_
    FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace WHERE extname = %s
"""
_AVAILABLE = """
    SELECT version, schema FROM pg_available_extension_versions
    JOIN pg_available_extensions USING (name)
    WHERE name = %s AND version = coalesce(%s, default_version)
"""


class Parameters(Model):
    """An extension, installed in a database."""

    extension: Name
    """Its name, as in pg_available_extensions. Fixed once it is installed."""
    database: Name | None = None
    """By default, the ProviderConfig's defaultDatabase. Fixed once it is installed."""
    version: str | None = None
    """By default, the one that the server prefers. A change runs its update scripts."""
    schema_: Name | None = Field(default=None, alias="schema")
    """Where its objects go. By default the schema that it insists on, or else `public`."""


class Observed(Model):
    extension: str
    database: str
    version: str
    schema_: str = Field(alias="schema")


class Extensions(Session):
    def observe(self, resource: Managed[Parameters]) -> Observation:
        wanted, last = resource.parameters, resource.at_provider
        database = wanted.database or self.server.database
        server = self.find(last.database if last else database)
        row = server and server.row(_EXTENSION, (last or wanted).extension)
        if not server or not row:
            return Observation(exists=False)
        found = self._found = Observed(database=server.database, **row)
        if resource.deleting:
            return Observation(exists=True)
        refuse_move(found, database=database, extension=wanted.extension)
        diff = differences(
            found,
            {
                "version": wanted.version or found.version,
                "schema_": wanted.schema_ or found.schema_,
            },
        )
        return Observation(
            exists=True,
            up_to_date=not diff,
            diff=diff,
            at_provider=found,
            late_init=Parameters(**found.model_dump()),
        )

    def create(self, resource: Managed[Parameters]) -> None:
        wanted = resource.parameters
        server = self.enter(wanted.database or self.server.database)
        offered = server.row(_AVAILABLE, wanted.extension, wanted.version or None)
        if offered is None:
            version = f" in version {wanted.version}" if wanted.version else ""
            raise ServerError(f'the server has no extension "{wanted.extension}"{version}')
        server.run(
            "CREATE EXTENSION {0} SCHEMA {1} VERSION {version}",
            wanted.extension,
            wanted.schema_ or offered["schema"] or "public",
            version=offered["version"],
        )

    def update(self, resource: Managed[Parameters]) -> None:
        wanted, found = resource.parameters, self._found
        run = self.enter(found.database).run
        if wanted.version and wanted.version != found.version:
            run("ALTER EXTENSION {0} UPDATE TO {version}", found.extension, version=wanted.version)
        if wanted.schema_ and wanted.schema_ != found.schema_:
            run("ALTER EXTENSION {0} SET SCHEMA {1}", found.extension, wanted.schema_)

    def delete(self, resource: Managed[Parameters]) -> None:
        self.enter(self._found.database).run("DROP EXTENSION IF EXISTS {0}", self._found.extension)
