"""The kind Database."""

import hashlib
from typing import Any, Literal, LiteralString

from psycopg import sql
from pydantic import Field

from reconcilers import Managed, Model, Observation, Result
from reconcilers.providers.postgres import connect_roles
from reconcilers.providers.postgres.connect_roles import ConnectRole
from reconcilers.providers.postgres.marks import Mark
from reconcilers.providers.postgres.server import HALF_DROPPED, ServerError, clause
from reconcilers.providers.sql.names import Name, checked
from reconcilers.providers.sql.ownership import Owned, Ownership
from reconcilers.providers.sql.scope import NamespaceScope
from reconcilers.providers.sql.session import differences

_DATABASE = """
    SELECT pg_get_userbyid(datdba) AS owner, pg_encoding_to_char(encoding) AS encoding,
           datcollate AS lc_collate, datctype AS lc_c_type, spcname AS tablespace,
           datallowconn AS allow_connections, datconnlimit AS connection_limit,
           datistemplate AS is_template
    FROM pg_database JOIN pg_tablespace ON pg_tablespace.oid = dattablespace WHERE datname = %s
"""
_COMMENTS = """
    SELECT shobj_description(oid, 'pg_database') AS own,
           shobj_description(datdba, 'pg_authid') AS owners,
           pg_has_role(datdba, 'USAGE') OR pg_has_role(datdba, 'MEMBER WITH ADMIN OPTION')
               AS is_writable,
           datacl IS NULL AS has_default_privileges
    FROM pg_database WHERE datname = %s
"""
_OPTIONS: dict[str, LiteralString] = {
    "owner": "OWNER {value}",
    "template": "TEMPLATE {value}",
    "strategy": "STRATEGY {value}",
    "encoding": "ENCODING {value}",
    "lc_collate": "LC_COLLATE {value}",
    "lc_c_type": "LC_CTYPE {value}",
    "tablespace": "TABLESPACE {value}",
    "allow_connections": "ALLOW_CONNECTIONS {value}",
    "connection_limit": "CONNECTION LIMIT {value}",
    "is_template": "IS_TEMPLATE {value}",
}
_UNRECORDED = {"template", "strategy"}  # the server keeps no record of these
_FIXED = ("template", "strategy", "encoding", "lc_collate", "lc_c_type")


class Parameters(Model):
    """A database. `DEFAULT` in a text field is the same as leaving the field out."""

    owner: Name | None = None
    """The role that owns it. By default, the provider's user."""
    template: Name | None = None
    """The database that it starts as a copy of; by default template1. Fixed once it exists."""
    strategy: Literal["WAL_LOG", "FILE_COPY"] | None = None
    """How the template is copied, from PostgreSQL 15. Fixed once it exists."""
    encoding: Name | None = None
    """A character set's name or number; by default the template's. Fixed once it exists."""
    lc_collate: str | None = None
    """The locale that sorts text; by default the template's. Fixed once it exists."""
    lc_c_type: str | None = None
    """The locale that classifies characters; by default the template's. Fixed once it exists."""
    tablespace: Name | None = None
    """Where its files are kept. It can be moved only while nobody is connected."""
    allow_connections: bool | None = None
    """False keeps everybody out."""
    connection_limit: int | None = Field(default=None, ge=-1, le=2**31 - 1)
    """How many sessions it may have at once. -1 means no limit."""
    is_template: bool | None = None
    """True lets every role with CREATEDB copy it."""


class Observed(Owned):
    owner: str
    encoding: str
    lc_collate: str
    lc_c_type: str
    tablespace: str
    allow_connections: bool
    connection_limit: int
    is_template: bool
    template: str | None = None
    """What was asked for when it was first seen. The server keeps no record of this."""
    strategy: str | None = None
    """What was asked for when it was first seen. The server keeps no record of this."""


class Databases(Ownership):
    def observe(self, resource: Managed[Parameters]) -> Observation:
        name, wanted = checked(resource.external_name), resource.parameters
        row, comments = self.server.row(_DATABASE, name), self.server.row(_COMMENTS, name)
        self._exists = row is not None and comments is not None
        if row is None or comments is None:
            has_leftovers = resource.deleting and bool(self._unused_connect_roles(resource))
            return Observation(exists=has_leftovers, at_provider=self._while_missing(resource))
        self._comment = comments["own"]
        self._is_unfinished = row["connection_limit"] == _unfinished_limit(resource)
        with self.keeping_status(resource):
            managed = self._is_managed(resource, row["owner"], Mark.parse(comments["owners"]))
        if self._is_unfinished:
            row["connection_limit"] = _limit(wanted)
            row["allow_connections"] = wanted.allow_connections is not False
        is_markable = (
            resource.may("Update") and comments["is_writable"] and not self._is_reserved(name)
        )
        self._lacks_mark = self._is_unfinished or (
            managed and is_markable and Mark.parse(self._comment) != self.mark(resource)
        )
        origin = resource.at_provider or wanted
        self._found = Observed(
            **row,
            **self.identity(resource, managed=managed),
            template=origin.template,
            strategy=origin.strategy,
        )
        if resource.deleting:
            return Observation(exists=True)
        if row["connection_limit"] == HALF_DROPPED:
            message = "a DROP DATABASE was interrupted: drop it again, then restore or recreate it"
            return Observation(exists=True, ready=False, message=message)
        roles = self._connect_roles(resource) if managed and is_markable else []
        # As after a restore into a database that was made by hand.
        self._is_reopened = bool(roles) and comments["has_default_privileges"]
        diff = differences(self._found, **self._changes(resource))
        member_changes = (connect_roles.membership_changes(self.server, role) for role in roles)
        if self._is_reopened or any(member_changes):
            diff = diff or "the roles that may connect are not those of its namespace"
        diff = diff or ("it has yet to be marked as ours" if self._lacks_mark else "")
        return Observation(
            exists=True,
            ready=not self._is_unfinished,
            up_to_date=not diff,
            diff=diff,
            at_provider=self._found,
            late_init=Parameters(**row),
        )

    def create(self, resource: Managed[Parameters]) -> Result:
        name, wanted = resource.external_name, self._wanted(resource)
        if "strategy" in wanted and self.server.major < 15:
            raise ServerError("strategy needs PostgreSQL 15 or later")
        if "template" in wanted:
            self.scope.check_template(wanted["template"])
        if "owner" in wanted:
            is_as_before = self._has_managed(resource, wanted["owner"])
            self.scope.kept(when=is_as_before).check_owner(wanted["owner"])
            self.act_for(self.server, wanted["owner"])
        template = self.server.row(_DATABASE, wanted.get("template", "template1")) or {}
        # To name a tablespace takes a privilege on it, even if the copy would go there anyway.
        for field in ("tablespace", "lc_collate", "lc_c_type"):
            if wanted.get(field) == template.get(field):
                wanted.pop(field, None)
        wanted |= {"connection_limit": _unfinished_limit(resource), "allow_connections": False}
        options = [clause(_OPTIONS[field], value=value) for field, value in wanted.items()]
        if self.server.major >= 15 and wanted.keys() & {"lc_collate", "lc_c_type"}:
            # A template that sorts by ICU or the built-in provider would make these do nothing.
            options.append(clause("LOCALE_PROVIDER libc"))
        self.server.run("CREATE DATABASE {0} {options}", name, options=sql.SQL(" ").join(options))
        self._comment = None
        self._finish(resource)
        connect_roles.sync(self.server, resource.namespace, name)
        return self._result(resource, resource.parameters)

    def update(self, resource: Managed[Parameters]) -> Result:
        run, name, changes = self.server.run, resource.external_name, self._changes(resource)
        if self._lacks_mark or self._is_reopened:
            self.act_for(self.server, self._found.owner)
            with self.server.transaction():
                (self._finish if self._is_unfinished else self._set_mark)(resource)
                if self._is_reopened:
                    connect_roles.replace_public(self.server, resource.namespace, name)
        connect_roles.sync(self.server, resource.namespace, name)
        fixed = {field: changes.pop(field) for field in _FIXED if field in changes}
        for field, value in changes.items():
            self.act_for(self.server, self._found.owner)
            if field == "owner":
                self._change_owner(resource, value)
            elif field == "tablespace":
                run("ALTER DATABASE {0} SET TABLESPACE {1}", name, value)
            else:
                run("ALTER DATABASE {0} " + _OPTIONS[field], name, value=value)
        if fixed:
            raise ServerError(
                f"{differences(self._found, **fixed)}, which is fixed once a database exists"
            )
        return self._result(resource, self._found)

    def delete(self, resource: Managed[Parameters]) -> None:
        if self._exists:
            self._drop(resource.external_name)
        for role in self._unused_connect_roles(resource):
            self.server.run("DROP ROLE IF EXISTS {0}", role.name)

    def _drop(self, name: str) -> None:
        if self._is_reserved(name):
            raise ServerError(f'database "{name}" is needed by the server or by this provider')
        self.act_for(self.server, self._found.owner)
        if self._found.is_template:
            self.server.run("ALTER DATABASE {0} IS_TEMPLATE false", name)
        self.server.run("DROP DATABASE IF EXISTS {0} WITH (FORCE)", name)

    def _is_reserved(self, name: str) -> bool:
        return name in ("template0", "template1", self.server.database)

    def _has_managed(self, resource: Managed[Parameters], owner: str) -> bool:
        """Whether the status shows that this resource managed the database, under this owner.

        A restored database has lost its mark but kept its owner. Another of the same name has
        neither.
        """
        last: Observed | None = resource.at_provider
        return last is not None and last.owner == owner and self.has_managed(resource, last)

    def _is_managed(self, resource: Managed[Parameters], owner: str, owners: Mark | None) -> bool:
        ours, has_managed = self.mark(resource), self._has_managed(resource, owner)
        mark = ours if self._is_unfinished else Mark.parse(self._comment)
        is_other_teams = owners is not None and owners.namespace != ours.namespace
        if owners and owners.is_instance and owner == resource.external_name:
            mark = owners
        elif mark and mark.resource == ours.resource and is_other_teams and not has_managed:
            # The database's owner may have forged the mark, to be handed this resource's data.
            if owner == resource.parameters.owner:
                self.scope.check_owner(owner)
            else:
                mark = None
        return self.manages(
            resource, "database", mark, has_managed=has_managed, check=NamespaceScope.check_database
        )

    def _while_missing(self, resource: Managed[Parameters]) -> Observed | None:
        """The status to keep while the database is missing, to recognise it once restored."""
        last: Observed | None = resource.at_provider
        if last is None:
            return None
        fields = resource.parameters.model_dump(include=_UNRECORDED)
        if last.is_from_first_release:
            fields |= self.identity(resource, managed=self.has_managed(resource, last))
        return last.model_copy(update=fields)

    def _set_mark(self, resource: Managed[Parameters]) -> None:
        name, comment = resource.external_name, self.mark(resource).comment(self._comment)
        self.server.run("COMMENT ON DATABASE {0} IS {comment}", name, comment=comment)

    def _finish(self, resource: Managed[Parameters]) -> None:
        """Marks a new database, and only then lets anybody in."""
        name, wanted = resource.external_name, resource.parameters
        with self.server.transaction():
            self._set_mark(resource)
            if resource.uses_cluster_config:
                connect_roles.replace_public(self.server, resource.namespace, name)
            self.server.run(
                "ALTER DATABASE {0} CONNECTION LIMIT {limit} ALLOW_CONNECTIONS {allow}",
                name,
                limit=_limit(wanted),
                allow=wanted.allow_connections is not False,
            )

    def _connect_roles(self, resource: Managed[Parameters]) -> list[ConnectRole]:
        if not (namespace := resource.namespace):
            return []
        return connect_roles.find(self.server, namespace=namespace, database=resource.external_name)

    def _unused_connect_roles(self, resource: Managed[Parameters]) -> list[ConnectRole]:
        """The connect roles that can be dropped. One with privileges elsewhere is left in place."""
        roles = self._connect_roles(resource)
        return [role for role in roles if role.is_writable and not role.is_in_use]

    def _change_owner(self, resource: Managed[Parameters], owner: str) -> None:
        self.scope.check_owner(owner)
        self.act_for(self.server, owner)
        with self.server.transaction():
            self.server.run("ALTER DATABASE {0} OWNER TO {1}", resource.external_name, owner)
            if not self._is_reserved(resource.external_name):
                self._set_mark(resource)  # the old owner could change it until now

    def _result(self, resource: Managed[Parameters], origin: Parameters | Observed) -> Result:
        row = self.server.row(_DATABASE, resource.external_name)
        fields = self.identity(resource, managed=True) | origin.model_dump(include=_UNRECORDED)
        return Result(at_provider=Observed(**row, **fields) if row else None)

    def _wanted(self, resource: Managed[Parameters]) -> dict[str, Any]:
        given = resource.parameters.model_dump()
        wanted = {k: value for k, value in given.items() if value not in (None, "", "DEFAULT")}
        if encoding := wanted.get("encoding"):
            number = int(encoding) if encoding.isdecimal() else None
            [row] = self.server.rows(
                "SELECT pg_encoding_to_char(coalesce(%s::int, pg_char_to_encoding(%s))) AS name",
                number,
                encoding,
            )
            if not row["name"]:
                raise ValueError(f"{encoding} is not an encoding that the server knows")
            wanted["encoding"] = row["name"]
        return wanted

    def _changes(self, resource: Managed[Parameters]) -> dict[str, Any]:
        wanted = self._wanted(resource)
        return {k: value for k, value in wanted.items() if value != getattr(self._found, k)}


def _limit(parameters: Parameters) -> int:
    return -1 if parameters.connection_limit is None else parameters.connection_limit


def _unfinished_limit(resource: Managed[Parameters]) -> int:
    """The connection limit that identifies a database that was created but not yet marked.

    CREATE DATABASE cannot share a transaction with the comment. The annotations that record a
    create are no proof, as a manifest can carry them.
    """
    digest = hashlib.sha256(resource.uid.encode()).digest()
    return 2**30 + int.from_bytes(digest[:4]) % 2**30
