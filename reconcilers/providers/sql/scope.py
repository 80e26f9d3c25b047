"""Which roles and databases a resource may act on.

A cluster-scoped resource may act on any. A namespaced one is limited to what belongs to its
namespace or is shared with it.
"""

from dataclasses import dataclass, field, replace
from typing import Any, LiteralString, Self

from reconcilers import RefusedError
from reconcilers.providers.postgres.marks import Mark
from reconcilers.providers.postgres.server import Server, ServerError
from reconcilers.providers.sql.config import Shared, SharedField

_ROLE = """
    SELECT shobj_description(oid, 'pg_authid') AS comment,
           rolsuper OR rolcreaterole OR rolreplication OR rolbypassrls AS is_privileged
    FROM pg_roles WHERE rolname = %s
"""
_DATABASE = """
    SELECT shobj_description(oid, 'pg_database') AS comment, pg_get_userbyid(datdba) AS owner,
           shobj_description(datdba, 'pg_authid') AS owner_comment, datistemplate AS is_template
    FROM pg_database WHERE datname = %s
"""
_SCHEMA = "SELECT pg_get_userbyid(nspowner) AS owner FROM pg_namespace WHERE nspname = %s"
_SETTING = "SELECT context FROM pg_settings WHERE lower(name) = %s"
_UNTRUSTED = """
    SELECT 1 FROM pg_available_extension_versions
    WHERE name = %s AND version = %s AND superuser AND NOT trusted
"""
_PRIVILEGED = ("superUser", "createRole", "replication", "bypassRls")


class AbsentError(ServerError):
    """A database, role or object that a resource names does not exist."""


class UndecidedError(RefusedError):
    """The object's mark does not say yet which namespace it belongs to."""


@dataclass(frozen=True)
class NamespaceScope:
    """The checks for one resource. Each raises RefusedError for what is out of scope.

    A missing object raises AbsentError. If it passed, anybody could create it a moment later.
    """

    server: Server
    namespace: str
    config: str
    """The kind and name of the resource's config."""
    shared: list[Shared]
    has_credentials: bool
    """The config is the namespace's own, so only other namespaces' objects are refused."""
    is_kept: bool = False
    """The resource acted on these objects in the first release, which did not separate namespaces.
    It keeps that access ("kept"), unless the objects belong to another namespace."""
    _rows: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)

    def kept(self, *, when: bool = True) -> Self:
        return replace(self, is_kept=True) if when else self

    def check_role(self, name: str) -> None:
        if not self.namespace:
            return
        row = self._row(_ROLE, "role", name)
        if not self._has_role(name):
            self._refuse("roles", f'role "{name}"', Mark.parse(row["comment"]))

    def check_owner(self, name: str) -> None:
        """Checks a role that is to own a database or schema. The default owners always pass."""
        if name not in (self.server.user, "pg_database_owner"):
            self.check_role(name)

    def check_database(self, name: str) -> None:
        if not self.namespace:
            return
        row = self._row(_DATABASE, "database", name)
        mark, owners = Mark.parse(row["comment"]), Mark.parse(row["owner_comment"])
        # An owner can write any comment on its database, but none on its role.
        has_foreign_owner = owners is not None and not self._has_role(row["owner"])
        if not (
            self._is_shared("databases", name)
            or self._is_ours(owners)
            or (self._is_ours(mark) and not has_foreign_owner)
            or (self._is_usable_unowned(mark) and self._is_usable_unowned(owners))
        ):
            self._refuse("databases", f'database "{name}"', owners, mark)

    def check_template(self, name: str) -> None:
        """Anybody may copy a database that is flagged as a template, if no namespace has it."""
        if self.namespace:
            row = self._row(_DATABASE, "database", name)
            marks = Mark.parse(row["comment"]), Mark.parse(row["owner_comment"])
            if not row["is_template"] or any(mark and mark.namespace != "" for mark in marks):
                self.check_database(name)

    def check_schema(self, server: Server, name: str) -> None:
        """Checks a schema in an allowed database. A shared database holds other teams' schemas."""
        if not self.namespace:
            return
        if (row := server.row(_SCHEMA, name)) is None:
            raise AbsentError(f'schema "{name}" does not exist')
        # A privilege on the catalogs, which every database has, would reach the whole server.
        is_catalog = name.startswith("pg_") or name == "information_schema"
        if is_catalog and not self._is_usable_unowned(None):
            raise RefusedError(f'schema "{name}" is the server\'s own, and closed to namespaces')
        # Up to version 14, the superuser owns `public`.
        is_default = name == "public" and not self._row(_ROLE, "role", row["owner"])["comment"]
        if not (is_default or row["owner"] in (self.server.user, "pg_database_owner")):
            self.check_owner_of(f'schema "{name}"', row["owner"])

    def check_owner_of(self, what: str, owner: str) -> None:
        """Checks the owner of an object in an allowed database, where an admin may have put it."""
        try:
            self.check_role(owner)
        except RefusedError as error:
            raise type(error)(f"{what} has an owner that is out of reach: {error}") from None

    def check_attribute(self, name: str) -> None:
        """Checks a role attribute. createRole counts as privileged because it can write marks."""
        if name in _PRIVILEGED:
            self._require("privileges", name, f"privileges.{name} reaches the whole server")

    def check_setting(self, name: str, value: str) -> None:
        if not self.namespace:
            return
        if name == "role":
            if value != "none":
                self.check_role(value)
            return
        row = self.server.row(_SETTING, name)
        is_applications_own = row is None and "." in name
        if not (is_applications_own or (row and row["context"] == "user")):
            self._require("parameters", name, f"{name} is not a parameter that any role may set")

    def check_extension(self, name: str, version: str) -> None:
        if self.namespace and not self.is_kept and self.server.row(_UNTRUSTED, name, version):
            self._require("extensions", name, f'extension "{name}" takes a superuser')

    def _has_role(self, name: str) -> bool:
        row = self._row(_ROLE, "role", name)
        mark = Mark.parse(row["comment"])
        # A Composition may have made such a role for a claim without handing it out.
        is_withheld = row["is_privileged"] and mark is not None and not mark.is_namespaced
        return (
            self._is_shared("roles", name)
            or (self._is_ours(mark) and (self._is_usable_unowned(None) or not is_withheld))
            or self._is_usable_unowned(mark)
        )

    def _is_ours(self, mark: Mark | None) -> bool:
        return mark is not None and mark.namespace == self.namespace

    def _is_usable_unowned(self, mark: Mark | None) -> bool:
        if mark is None:
            return self.has_credentials or self.is_kept
        # An instance that no claim holds may have been released by one, with that team's data.
        is_cluster_wide = mark.namespace == "" and not mark.is_instance
        return (self.has_credentials and not mark.namespace) or (self.is_kept and is_cluster_wide)

    def _is_shared(self, what: SharedField, name: str) -> bool:
        return any(each.allows(self.namespace, what, name) for each in self.shared)

    def _require(self, what: SharedField, name: str, why: str) -> None:
        if self.namespace and not self.has_credentials and not self._is_shared(what, name):
            raise RefusedError(f"{why}: leave it out, or {self._how_to_share(what)}")

    def _refuse(self, what: SharedField, described: str, *marks: Mark | None) -> None:
        """Raises the refusal, without revealing which namespace has the object."""
        namespaces = {mark.namespace for mark in marks if mark}
        if None in namespaces and not any(namespaces - {self.namespace}):
            raise UndecidedError(
                f"{described} is not marked with its namespace yet: wait for the next poll of the"
                f" resource that made it, or {self._how_to_share(what)}"
            )
        raise RefusedError(
            f"{described} does not belong to namespace {self.namespace}:"
            f" use another name, or {self._how_to_share(what)}"
        )

    def _how_to_share(self, what: SharedField) -> str:
        return f"ask the owner of {self.config} to list it under {what} in spec.shared"

    def _row(self, query: LiteralString, what: str, name: str) -> dict[str, Any]:
        if (what, name) not in self._rows:
            if (row := self.server.row(query, name)) is None:
                raise AbsentError(f'{what} "{name}" does not exist')
            self._rows[what, name] = row
        return self._rows[what, name]
