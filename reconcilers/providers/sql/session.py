"""What the six kinds share: their sessions on the server, and the rules for acting there."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from reconcilers import Managed, Model, RefusedError
from reconcilers.providers.postgres.server import AUTHORITY, Server, ServerError
from reconcilers.providers.sql.scope import AbsentError, NamespaceScope, UndecidedError

_EXISTS = "SELECT 1 FROM pg_database WHERE datname = %s"
_MEMBERSHIP = """
    SELECT pg_has_role(oid, 'USAGE') AND pg_has_role(oid, %s) AS acts,
           pg_has_role(oid, 'MEMBER WITH ADMIN OPTION') AS administers, rolsuper
    FROM pg_roles WHERE rolname = %s
"""


class Record(Model):
    """What every kind's `status.atProvider` has."""

    provider_config: str | None = None
    """The config through which this was observed. Through another, it proves nothing."""

    @property
    def is_from_first_release(self) -> bool:
        """Whether the first release wrote this status. It let a resource act on anything."""
        return self.provider_config is None


class Kept(Record):
    kept: bool = False
    """Its namespace does not own what it names, but it was managed before that was checked."""


class SqlSession:
    """The base of the six providers. `server` is the session on the config's default database."""

    def connect(self, resource: Managed[Any]) -> None:
        reference = resource.object["spec"]["providerConfigRef"]
        kind = reference.get("kind", "ProviderConfig")
        is_own = bool(resource.namespace) and kind == "ProviderConfig"
        settings = resource.config.settings(resource.credentials, confined=is_own)
        self.server = Server(settings, resource.credentials.get(AUTHORITY, ""))
        self._open = ExitStack()
        self._open.callback(self.server.close)
        self._sessions = {self.server.database: self.server}
        self.scope = NamespaceScope(
            server=self.server,
            namespace=resource.namespace,
            config=f"{kind} {reference['name']}",
            shared=resource.config.shared or [],
            has_credentials=is_own,
        )

    def disconnect(self) -> None:
        self._open.close()

    def find_session(self, database: str, *, was_kept: bool) -> Server | None:
        """A session on the database, or None if there is none. Refuses one that is out of scope."""
        if not (database in self._sessions or self.server.row(_EXISTS, database)):
            return None
        self.narrowest_scope(lambda scope: scope.check_database(database), was_kept=was_kept)
        if database not in self._sessions:
            self._sessions[database] = self.server.connect_to(database)
            self._open.callback(self._sessions[database].close)
        return self._sessions[database]

    def session_on(self, database: str, *, was_kept: bool) -> Server:
        if (server := self.find_session(database, was_kept=was_kept)) is None:
            raise AbsentError(f'database "{database}" does not exist')
        return server

    def act_for(self, server: Server, role: str) -> None:
        """Joins a role that the provider's user administers, as it does those that it made.

        Short of a superuser, only a member can give a role an object, or manage one of its objects.
        """
        modern = server.major >= 16
        found = server.row(_MEMBERSHIP, "SET" if modern else "MEMBER", role)
        if found is None:
            raise AbsentError(f'role "{role}" does not exist')
        if found["acts"] or found["rolsuper"] or role == "pg_database_owner":
            return
        if not modern:
            server.run("GRANT {0} TO CURRENT_USER", role)
        elif found["administers"]:
            server.run("GRANT {0} TO CURRENT_USER WITH INHERIT TRUE, SET TRUE", role)

    def lacks_privileges(self, action: str) -> ServerError:
        return ServerError(f"the provider's user lacks the privileges to {action}")

    def was_kept(self, last: Kept | None) -> bool:
        if last is None:
            return False
        return last.is_from_first_release or (
            last.kept and last.provider_config == self.scope.config
        )

    def narrowest_scope(
        self, check: Callable[[NamespaceScope], object], *, was_kept: bool
    ) -> NamespaceScope:
        """The ordinary scope if it passes the check, or else the kept one if `was_kept`."""
        try:
            check(self.scope)
        except RefusedError:
            if not was_kept:
                raise
            check(self.scope.kept())
            return self.scope.kept()
        return self.scope

    @contextmanager
    def keeping_status(self, resource: Managed[Any]) -> Iterator[None]:
        """Wraps observe's scope checks, so that a refusal keeps `status.atProvider`.

        A first-release record loses that standing, or an edit could use it to reach another object.
        """
        last: Record | None = resource.at_provider
        try:
            yield
        except RefusedError as error:
            if isinstance(error, UndecidedError) and not resource.deleting:
                raise ServerError(str(error)) from None
            if last and last.is_from_first_release:
                last = last.model_copy(update={"provider_config": self.scope.config})
            raise RefusedError(str(error), at_provider=last) from None


def differences(found: Model, **wanted: object) -> str:
    return "; ".join(
        f"{type(found).model_fields[field].alias} is {getattr(found, field)}, not {value}"
        for field, value in wanted.items()
        if value != getattr(found, field)
    )


def refuse_move(found: Model, **wanted: str) -> None:
    """Refuses an edit of a fixed field, which would strand the old object or drop its data."""
    if diff := differences(found, **wanted):
        raise ValueError(f"{diff}, and cannot be changed: restore it, or make a new resource")
