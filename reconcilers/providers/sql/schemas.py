"""The kind Schema."""

from typing import Literal

from reconcilers import Managed, Model, Observation
from reconcilers.providers.postgres.server import Server
from reconcilers.providers.sql.names import Name, checked
from reconcilers.providers.sql.scope import NamespaceScope
from reconcilers.providers.sql.session import Kept, SqlSession, differences, refuse_move

_SCHEMA = "SELECT pg_get_userbyid(nspowner) AS role FROM pg_namespace WHERE nspname = %s"
_OPEN = """
    SELECT DISTINCT nspname AS name, pg_get_userbyid(nspowner) AS owner
    FROM pg_namespace, aclexplode(nspacl) WHERE nspname IN ('public', %s) AND grantee = 0
"""


class Parameters(Model):
    """A schema in a database."""

    database: Name | None = None
    """By default, the ProviderConfig's defaultDatabase. Fixed once the schema exists."""
    role: Name | None = None
    """The role that owns it. By default, the provider's user."""
    revoke_public_on_schema: bool | None = None
    """Takes all of PUBLIC's privileges on this schema, and on the database's schema `public`."""
    drop_behavior: Literal["CASCADE", "RESTRICT"] = "RESTRICT"
    """On deletion, CASCADE drops all that it holds. RESTRICT waits until it is empty."""


class Observed(Kept):
    name: str | None = None
    database: str
    role: str


class Schemas(SqlSession):
    def observe(self, resource: Managed[Parameters]) -> Observation:
        wanted, last = resource.parameters, resource.at_provider
        database = wanted.database or self.server.database
        self._database = last.database if last else database
        name = checked(resource.external_name)
        self._was_kept = self.was_kept(last) and last.name in (None, name)
        with self.keeping_status(resource):
            server = self.find_session(self._database, was_kept=self._was_kept)
            row = server and server.row(_SCHEMA, name)
            if not server or not row:
                is_awaited = self._was_kept and database == self._database
                record = self._record(name, last.role, kept=True) if is_awaited else None
                return Observation(exists=False, at_provider=record)

            def check(scope: NamespaceScope) -> None:
                scope.check_database(self._database)
                scope.check_schema(server, name)

            scope = self.narrowest_scope(check, was_kept=self._was_kept)
        self._found = self._record(name, row["role"], kept=scope.is_kept)
        if resource.deleting:
            return Observation(exists=True)
        refuse_move(self._found, database=database)
        diff = differences(self._found, role=wanted.role or self._found.role)
        if opened := self._open_to_public(server, resource):
            diff = diff or f'PUBLIC has privileges on schema "{min(opened)}"'
        return Observation(
            exists=True,
            up_to_date=not diff,
            diff=diff,
            at_provider=self._found,
            late_init=Parameters(database=self._database, role=self._found.role),
        )

    def create(self, resource: Managed[Parameters]) -> None:
        database = resource.parameters.database or self.server.database
        server = self.session_on(database, was_kept=self._was_kept and database == self._database)
        owner = resource.parameters.role or self.server.user
        self.scope.check_owner(owner)
        self.act_for(server, owner)
        server.run("CREATE SCHEMA {0} AUTHORIZATION {1}", resource.external_name, owner)
        self._revoke_public(server, resource)

    def update(self, resource: Managed[Parameters]) -> None:
        server = self.session_on(self._database, was_kept=self._found.kept)
        owner = resource.parameters.role
        if owner and owner != self._found.role:
            self.scope.check_owner(owner)
            self.act_for(server, self._found.role)
            self.act_for(server, owner)
            server.run("ALTER SCHEMA {0} OWNER TO {1}", resource.external_name, owner)
        self._revoke_public(server, resource)

    def delete(self, resource: Managed[Parameters]) -> None:
        server = self.session_on(self._database, was_kept=self._found.kept)
        self.act_for(server, self._found.role)
        behaviour = "CASCADE" if resource.parameters.drop_behavior == "CASCADE" else "RESTRICT"
        server.run("DROP SCHEMA IF EXISTS {0} " + behaviour, resource.external_name)

    def _record(self, name: str, role: str, *, kept: bool) -> Observed:
        config = self.scope.config
        return Observed(
            provider_config=config, kept=kept, name=name, database=self._database, role=role
        )

    def _open_to_public(self, server: Server, resource: Managed[Parameters]) -> dict[str, str]:
        if not resource.parameters.revoke_public_on_schema:
            return {}
        return {row["name"]: row["owner"] for row in server.rows(_OPEN, resource.external_name)}

    def _revoke_public(self, server: Server, resource: Managed[Parameters]) -> None:
        for name, owner in self._open_to_public(server, resource).items():
            if name != resource.external_name:
                self.scope.check_database(server.database)
                self.scope.check_schema(server, name)
            self.act_for(server, owner)
            server.run("REVOKE ALL ON SCHEMA {0} FROM PUBLIC", name)
        if left := self._open_to_public(server, resource):
            raise self.lacks_privileges(f'revoke what PUBLIC has on schema "{min(left)}"')
