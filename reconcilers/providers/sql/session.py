"""What the six kinds share: their sessions on the server, and the rules for acting there."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from reconcilers import Managed, Model
from reconcilers.providers.postgres.instances import MARK as CLASSIC_MARK
from reconcilers.providers.postgres.server import Server, ServerError
from reconcilers.providers.sql.config import AUTHORITY

MARK = "xplane-admin/sql:"
_STANDING = """
    SELECT pg_has_role(oid, 'USAGE') AND pg_has_role(oid, %s) AS acts,
           pg_has_role(oid, 'MEMBER WITH ADMIN OPTION') AS administers, rolsuper
    FROM pg_roles WHERE rolname = %s
"""


class Session:
    """One pass's sessions. `server` is on the ProviderConfig's default database."""

    def connect(self, resource: Managed[Any]) -> None:
        reference = resource.object["spec"]["providerConfigRef"]
        confined = bool(resource.namespace) and reference["kind"] == "ProviderConfig"
        settings = resource.config.settings(resource.credentials, confined=confined)
        self.user: str = settings["user"]
        with ExitStack() as stack:
            if authority := resource.credentials.get(AUTHORITY):
                file = stack.enter_context(tempfile.NamedTemporaryFile("w", suffix=".crt"))
                file.write(authority)
                file.flush()
                settings["sslrootcert"] = file.name
            self.server = Server(settings)
            stack.callback(self.server.close)
            self._open = stack.pop_all()
        self._sessions = {self.server.database: self.server}

    def disconnect(self) -> None:
        self._open.close()

    def find(self, database: str) -> Server | None:
        """A session on the database, or None if there is no such database."""
        if database not in self._sessions:
            if not self.server.row("SELECT 1 FROM pg_database WHERE datname = %s", database):
                return None
            self._sessions[database] = self.server.enter(database)
            self._open.callback(self._sessions[database].close)
        return self._sessions[database]

    def enter(self, database: str) -> Server:
        if (server := self.find(database)) is None:
            raise AbsentError(f'database "{database}" does not exist')
        return server

    def act_for(self, server: Server, role: str) -> None:
        """Joins a role that the provider's user administers, as it does those that it made.

        Short of a superuser, only a member can give a role an object, or manage one of its objects.
        """
        modern = server.major >= 16
        found = server.row(_STANDING, "SET" if modern else "MEMBER", role)
        if found is None:
            raise AbsentError(f'role "{role}" does not exist')
        if found["acts"] or found["rolsuper"] or role == "pg_database_owner":
            return
        if not modern:
            server.run("GRANT {0} TO CURRENT_USER", role)
        elif found["administers"]:
            server.run("GRANT {0} TO CURRENT_USER WITH INHERIT TRUE, SET TRUE", role)

    def powerless(self, action: str) -> ServerError:
        return ServerError(f"the provider's user lacks the privileges to {action}")

    def mark(self, resource: Managed[Any]) -> str:
        """By name and not uid, so that a resource that is restored finds what it made."""
        return f"{MARK}{resource.namespace}/{resource.name}"

    def is_ours(self, resource: Managed[Any], what: str, comment: str | None) -> bool:
        """Anything can be adopted, except what was made for another resource."""
        is_marked = (comment or "").startswith((MARK, CLASSIC_MARK))
        if not is_marked or comment == self.mark(resource):
            return True
        if resource.deleting:
            return False
        if not (resource.may("Create") or resource.may("Update") or resource.may("Delete")):
            return True
        raise ServerError(
            f'{what} "{resource.external_name}" was made for another resource ({comment}):'
            " choose another external name, or clear its comment to hand it over"
        )


class AbsentError(ServerError):
    """A database, role or object that a resource names does not exist."""


def differences(found: Model, wanted: Mapping[str, object]) -> str:
    return "; ".join(
        f"{type(found).model_fields[field].alias} is {getattr(found, field)}, not {value}"
        for field, value in wanted.items()
        if value != getattr(found, field)
    )


def refuse_move(found: Model, **wanted: str) -> None:
    """Following such an edit would leave the old object behind, or drop its data."""
    if diff := differences(found, wanted):
        raise ValueError(f"{diff}, and cannot be changed: restore it, or make a new resource")
