"""The kind Role."""

import secrets
from datetime import UTC, datetime
from typing import LiteralString

from psycopg import sql
from pydantic import AwareDatetime, Field

from reconcilers import Managed, Model, Observation, Result, SecretKeyRef
from reconcilers.providers.postgres import connect_roles
from reconcilers.providers.postgres.marks import Mark
from reconcilers.providers.postgres.server import ServerError, clause
from reconcilers.providers.sql import settings
from reconcilers.providers.sql.names import checked
from reconcilers.providers.sql.ownership import Owned, Ownership
from reconcilers.providers.sql.scope import NamespaceScope
from reconcilers.resource import conditions

# In the Secret, so that one write both changes the password and says that it has been changed.
ROTATED = "rotationTrigger"

_ROLE = """
    SELECT oid, rolsuper AS super_user, rolinherit AS inherit, rolcreatedb AS create_db,
           rolcreaterole AS create_role, rolcanlogin AS login, rolreplication AS replication,
           rolbypassrls AS bypass_rls, rolconnlimit AS connection_limit,
           coalesce(rolconfig, '{}') AS settings, rolvaliduntil < now() AS expired,
           shobj_description(oid, 'pg_authid') AS comment,
           (SELECT me.rolsuper OR me.rolcreaterole AND NOT role.rolsuper AND (
                       current_setting('server_version_num')::int < 160000
                       OR pg_has_role(role.oid, 'MEMBER WITH ADMIN OPTION'))
            FROM pg_roles AS me WHERE me.rolname = current_user) AS is_writable
    FROM pg_roles AS role WHERE rolname = %s
"""
_ATTRIBUTES: dict[str, LiteralString] = {
    "super_user": "SUPERUSER",
    "inherit": "INHERIT",
    "create_db": "CREATEDB",
    "create_role": "CREATEROLE",
    "login": "LOGIN",
    "replication": "REPLICATION",
    "bypass_rls": "BYPASSRLS",
}


class Attributes(Model):
    """What it may do. A new role has only `inherit`, unless these say otherwise."""

    super_user: bool | None = None
    """Pass every permission check."""
    inherit: bool | None = None
    """Use the privileges of the roles that it joins, without SET ROLE."""
    create_db: bool | None = None
    """Make databases."""
    create_role: bool | None = None
    """Make roles."""
    login: bool | None = None
    """Sign in."""
    replication: bool | None = None
    """Open replication connections."""
    bypass_rls: bool | None = None
    """See past row-level security."""


class Setting(Model):
    name: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_$.]*$", max_length=63)
    value: str
    """As in postgresql.conf, without the outer quotes."""


class Parameters(Model):
    """A role: a user, or a group of them."""

    privileges: Attributes | None = None
    connection_limit: int | None = Field(default=None, ge=-1, le=2**31 - 1)
    """How many sessions it may have at once. -1 means no limit."""
    configuration_parameters: list[Setting] | None = None
    """The defaults for its sessions. If this is given, any others are reset."""
    password_secret_ref: SecretKeyRef | None = None
    """Holds its password. Without this, one is made up for writeConnectionSecretToRef."""
    password_rotation_trigger: AwareDatetime | None = None
    """Each time that this is set or moved later, a made-up password is replaced at once."""


class FoundSetting(Model):
    name: str
    value: str


class Observed(Owned):
    oid: int | None = None
    """Tells the role from a later one of the same name."""
    privileges_as_clauses: list[str]
    configuration_parameters: list[FoundSetting]
    last_password_change: AwareDatetime | None = None
    """When the provider last set the password."""


class Roles(Ownership):
    def observe(self, resource: Managed[Parameters]) -> Observation:
        row = self.server.row(_ROLE, checked(resource.external_name))
        mark = Mark.parse(row["comment"]) if row else None
        last: Observed | None = resource.at_provider
        is_another_role = last and row and last.oid not in (None, row["oid"])
        has_managed = self.has_managed(resource, last) and not is_another_role
        with self.keeping_status(resource):
            self._is_managed = row is None or self.manages(
                resource, "role", mark, has_managed=has_managed, check=NamespaceScope.check_role
            )
        if resource.deleting:
            return Observation(exists=row is not None)
        connection = self._connection(resource, exists=row is not None)
        self._password = connection.get("password")
        self._row = row or {}
        self._accepted = self._check_password(resource) if row else False
        # Decide here: by the time of an update, the Secret already has the new password.
        self._password_is_due = self._needs_password(resource)
        if row is None:
            # The role may only be out of sight, as behind a wrong endpoint.
            record = last if has_managed else None
            if record and record.is_from_first_release:
                record = record.model_copy(update=self.identity(resource, managed=True))
            return Observation(exists=False, connection=connection, at_provider=record)
        is_markable = row["is_writable"] and resource.external_name != self.server.user
        self._lacks_mark = (
            self._is_managed
            and is_markable
            and resource.may("Update")
            and mark != self.mark(resource)
        )
        drift = [
            *(f"it is not {word}" for word in self._attributes(resource.parameters)),
            *(f"{name} differs" for name in self._setting_changes(resource.parameters)),
            *(["the password has to be set"] if self._password_is_due else []),
            *(["it has yet to be marked as ours"] if self._lacks_mark else []),
        ]
        if resource.parameters.connection_limit not in (None, row["connection_limit"]):
            drift.append(f"connectionLimit is {row['connection_limit']}")
        return Observation(
            exists=True,
            ready=not row["expired"],
            message="its password has passed its VALID UNTIL" if row["expired"] else "",
            up_to_date=not drift,
            diff="; ".join(drift),
            at_provider=self._observed(resource, last.last_password_change if last else None),
            connection=connection,
            late_init=Parameters(
                privileges=Attributes(**{field: row[field] for field in _ATTRIBUTES}),
                connection_limit=row["connection_limit"],
            ),
        )

    def create(self, resource: Managed[Parameters]) -> Result:
        name = resource.external_name
        self._check_scope(resource.parameters)
        with self.server.transaction():
            self.server.run("CREATE ROLE {0} {options}", name, options=self._options(resource))
            self._set_mark(resource)
            settings.apply(self.server, name, self._setting_changes(resource.parameters))
        connect_roles.sync(self.server, self.mark(resource).namespace or "")
        return self._result(resource)

    def update(self, resource: Managed[Parameters]) -> Result:
        name = self._refuse_provider_user(resource.external_name)
        if self._lacks_mark:
            self._set_mark(resource)
            connect_roles.sync(self.server, self.mark(resource).namespace or "")
        self._check_scope(resource.parameters)
        if list(options := self._options(resource)):
            self.server.run("ALTER ROLE {0} {options}", name, options=options)
        settings.apply(self.server, name, self._setting_changes(resource.parameters))
        if self._password and self._accepted is None and resource.connection is None:
            raise ServerError(
                "the password was set, but the server does not let the worker try it:"
                " add writeConnectionSecretToRef, so that a change can be told from there"
            )
        return self._result(resource)

    def delete(self, resource: Managed[Parameters]) -> None:
        """Fails while the role owns or holds anything, and the server says what."""
        name = self._refuse_provider_user(resource.external_name)
        self.server.run("DROP ROLE IF EXISTS {0}", name)

    def _set_mark(self, resource: Managed[Parameters]) -> None:
        comment = self.mark(resource).comment(self._row.get("comment"))
        self.server.run("COMMENT ON ROLE {0} IS {comment}", resource.external_name, comment=comment)

    def _check_scope(self, wanted: Parameters) -> None:
        """Checks only what would be added: the role keeps what somebody else has given it."""
        for field, value in wanted.privileges or Attributes():
            if value and not self._row.get(field):
                self.scope.check_attribute(Attributes.model_fields[field].alias or field)
        for name, new in self._setting_changes(wanted).items():
            self.scope.check_setting(name, "none" if new is None else new)

    def _refuse_provider_user(self, name: str) -> str:
        if name == self.server.user:
            raise ServerError("this is the provider's own user, which it can only observe")
        return name

    def _connection(self, resource: Managed[Parameters], *, exists: bool) -> dict[str, str]:
        address = {"endpoint": self.server.host, "port": self.server.port}
        password = _password(resource, settable=resource.may("Update" if exists else "Create"))
        return address | {"username": resource.external_name} | password

    def _check_password(self, resource: Managed[Parameters]) -> bool | None:
        """Whether the password signs in. None if unknown; a try that must fail is skipped."""
        is_pointless = not self._row["login"] and resource.connection is not None
        if not self._password or is_pointless or self._row["expired"]:
            return None
        return self.server.accepts(resource.external_name, self._password)

    def _needs_password(self, resource: Managed[Parameters]) -> bool:
        if not self._password or self._accepted is not None:
            return bool(self._password) and not self._accepted
        # The password cannot be tried. Assume that it matches if the last reconcile succeeded.
        went_well = conditions.is_true(resource.object, conditions.SYNCED)
        return not went_well or self._password != (resource.connection or {}).get("password")

    def _attributes(self, wanted: Parameters) -> list[LiteralString]:
        """The attributes that must change. Naming some of the others would need a superuser."""
        given = dict(wanted.privileges or Attributes())
        return [
            word if given[field] else "NO" + word
            for field, word in _ATTRIBUTES.items()
            if given[field] not in (None, self._row.get(field, field == "inherit"))
        ]

    def _options(self, resource: Managed[Parameters]) -> sql.Composed:
        options = [clause(word) for word in self._attributes(resource.parameters)]
        limit = resource.parameters.connection_limit
        if limit not in (None, self._row.get("connection_limit")):
            options.append(clause("CONNECTION LIMIT {limit}", limit=limit))
        if self._password and self._password_is_due:
            hashed = self.server.hash_password(resource.external_name, self._password)
            options.append(clause("PASSWORD {hashed}", hashed=hashed))
        return sql.SQL(" ").join(options)

    def _setting_changes(self, wanted: Parameters) -> dict[str, str | None]:
        if wanted.configuration_parameters is None:
            return {}
        named = {setting.name.lower(): setting.value for setting in wanted.configuration_parameters}
        if len(named) < len(wanted.configuration_parameters):
            raise ValueError("configurationParameters names a parameter twice")
        return settings.changes(settings.parse(self._row.get("settings", [])), named)

    def _result(self, resource: Managed[Parameters]) -> Result:
        self._row = self.server.row(_ROLE, resource.external_name) or {}
        changed = resource.at_provider.last_password_change if resource.at_provider else None
        if self._password_is_due:
            changed = datetime.now(UTC).replace(microsecond=0)
        return Result(at_provider=self._observed(resource, changed) if self._row else None)

    def _observed(self, resource: Managed[Parameters], changed: datetime | None) -> Observed:
        return Observed(
            **self.identity(resource, managed=self._is_managed),
            oid=self._row["oid"],
            privileges_as_clauses=[
                word if self._row[field] else f"NO{word}" for field, word in _ATTRIBUTES.items()
            ],
            configuration_parameters=[
                FoundSetting(name=name, value=value)
                for name, value in settings.parse(self._row["settings"]).items()
            ],
            last_password_change=changed,
        )


def _password(resource: Managed[Parameters], *, settable: bool) -> dict[str, str]:
    """The Secret's entries for the password. A password is generated only if it can be set."""
    reference = resource.parameters.password_secret_ref
    trigger = resource.parameters.password_rotation_trigger
    if trigger and (reference or resource.connection is None):
        raise ValueError(
            "passwordRotationTrigger is for a made-up password:"
            " it needs writeConnectionSecretToRef, and no passwordSecretRef"
        )
    if reference:
        # `echo` and editors end a file with a newline, and kubectl puts that in the Secret.
        password = resource.sources.secret_key(reference).rstrip("\r\n")
        if not password or "\0" in password:
            raise ValueError(f"{reference.key} in Secret {reference.name} is empty or holds a NUL")
        return {"password": password}
    if resource.connection is None:
        return {}
    kept, rotated = resource.connection.get("password"), resource.connection.get(ROTATED)
    is_due = trigger and (not rotated or trigger > datetime.fromisoformat(rotated))
    if not settable or (kept and not is_due):
        return {"password": kept} if kept else {}
    return {"password": secrets.token_urlsafe(24)} | (
        {ROTATED: trigger.isoformat()} if trigger else {}
    )
