"""The kind Database."""

from typing import Any, Literal, LiteralString

from psycopg import sql
from pydantic import Field

from reconcilers import Managed, Model, Observation
from reconcilers.providers.postgres.server import HALF_DROPPED, ServerError, clause
from reconcilers.providers.sql.names import Name, checked
from reconcilers.providers.sql.session import Session, differences

_DATABASE = """
    SELECT pg_get_userbyid(datdba) AS owner, pg_encoding_to_char(encoding) AS encoding,
           datcollate AS lc_collate, datctype AS lc_c_type, spcname AS tablespace,
           datallowconn AS allow_connections, datconnlimit AS connection_limit,
           datistemplate AS is_template, shobj_description(pg_database.oid, 'pg_database') AS mark
    FROM pg_database JOIN pg_tablespace ON pg_tablespace.oid = dattablespace WHERE datname = %s
"""
_ACTS_FOR = "SELECT 1 WHERE pg_has_role(%s, 'USAGE')"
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


class Observed(Model):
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


class Databases(Session):
    def observe(self, resource: Managed[Parameters]) -> Observation:
        row = self.server.row(_DATABASE, checked(resource.external_name))
        if row is None or not self.is_ours(resource, "database", mark := row.pop("mark")):
            return Observation(exists=False)
        # CREATE DATABASE cannot share a transaction with the comment that marks it. One whose
        # owner we cannot act for was made by hand, after our own create had failed.
        self._lacks_mark = bool(
            not mark and resource.is_half_created and self.server.row(_ACTS_FOR, row["owner"])
        )
        origin = resource.at_provider or resource.parameters
        self._found = Observed(**row, template=origin.template, strategy=origin.strategy)
        if resource.deleting:
            return Observation(exists=True)
        if row["connection_limit"] == HALF_DROPPED:
            message = "a DROP DATABASE was interrupted: drop it again, and it is made anew"
            return Observation(exists=True, ready=False, message=message)
        diff = differences(self._found, self._changes(resource))
        diff = diff or ("it has yet to be marked as ours" if self._lacks_mark else "")
        return Observation(
            exists=True,
            up_to_date=not diff,
            diff=diff,
            at_provider=self._found,
            late_init=Parameters(**row),
        )

    def create(self, resource: Managed[Parameters]) -> None:
        name, wanted = resource.external_name, self._wanted(resource)
        if "strategy" in wanted and self.server.major < 15:
            raise ServerError("strategy needs PostgreSQL 15 or later")
        if "owner" in wanted:
            self.act_for(self.server, wanted["owner"])
        template = self.server.row(_DATABASE, wanted.get("template", "template1")) or {}
        # To name a tablespace takes a privilege on it, even if the copy would go there anyway.
        for field in ("tablespace", "lc_collate", "lc_c_type"):
            if wanted.get(field) == template.get(field):
                wanted.pop(field, None)
        options = [clause(_OPTIONS[field], value=value) for field, value in wanted.items()]
        if self.server.major >= 15 and wanted.keys() & {"lc_collate", "lc_c_type"}:
            # A template that sorts by ICU or the built-in provider would make these do nothing.
            options.append(clause("LOCALE_PROVIDER libc"))
        self.server.run("CREATE DATABASE {0} {options}", name, options=sql.SQL(" ").join(options))
        self._set_mark(resource)

    def update(self, resource: Managed[Parameters]) -> None:
        run, name, changes = self.server.run, resource.external_name, self._changes(resource)
        if self._lacks_mark:
            self._set_mark(resource)
        fixed = {field: changes.pop(field) for field in _FIXED if field in changes}
        for field, value in changes.items():
            self.act_for(self.server, self._found.owner)
            if field == "owner":
                self.act_for(self.server, value)
                run("ALTER DATABASE {0} OWNER TO {1}", name, value)
            elif field == "tablespace":
                run("ALTER DATABASE {0} SET TABLESPACE {1}", name, value)
            else:
                run("ALTER DATABASE {0} " + _OPTIONS[field], name, value=value)
        if fixed:
            raise ServerError(
                f"{differences(self._found, fixed)}, which is fixed once a database exists"
            )

    def delete(self, resource: Managed[Parameters]) -> None:
        name = resource.external_name
        if name in ("template0", "template1", self.server.database):
            raise ServerError(f'database "{name}" is needed by the server or by this provider')
        self.act_for(self.server, self._found.owner)
        if self._found.is_template:
            self.server.run("ALTER DATABASE {0} IS_TEMPLATE false", name)
        self.server.run("DROP DATABASE IF EXISTS {0} WITH (FORCE)", name)

    def _set_mark(self, resource: Managed[Parameters]) -> None:
        name, mark = resource.external_name, self.mark(resource)
        self.server.run("COMMENT ON DATABASE {0} IS {mark}", name, mark=mark)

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
