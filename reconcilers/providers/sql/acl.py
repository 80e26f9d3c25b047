"""What one role holds on one object: how to read it, grant it and revoke it."""

from collections.abc import Iterable
from typing import Any, Literal, LiteralString

from psycopg import errors, sql

from reconcilers import Model
from reconcilers.providers.postgres.server import Server, clause
from reconcilers.providers.sql.names import Name
from reconcilers.providers.sql.scope import AbsentError

ObjectType = Literal[
    "role",
    "database",
    "schema",
    "table",
    "column",
    "sequence",
    "routine",
    "function",
    "type",
    "foreign data wrapper",
    "foreign server",
]
MEMBER: LiteralString = "MEMBER"
"""Stands for membership, so that a role can be treated as an object with one privilege."""

_TABLE = ("SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "MAINTAIN")
_PRIVILEGES: dict[ObjectType, tuple[LiteralString, ...]] = {
    "role": (MEMBER,),
    "database": ("CREATE", "CONNECT", "TEMPORARY"),
    "schema": ("CREATE", "USAGE"),
    "table": _TABLE,
    "column": ("SELECT", "INSERT", "UPDATE", "REFERENCES"),
    "sequence": ("USAGE", "SELECT", "UPDATE"),
    "routine": ("EXECUTE",),
    "function": ("EXECUTE",),
    "type": ("USAGE",),
    "foreign data wrapper": ("USAGE",),
    "foreign server": ("USAGE",),
}
# {0} is the name and {1} the schema.
_ON: dict[ObjectType, LiteralString] = {
    "database": "DATABASE {0}",
    "schema": "SCHEMA {0}",
    "table": "TABLE {1}.{0}",
    "column": "TABLE {1}.{0}",
    "sequence": "SEQUENCE {1}.{0}",
    "routine": "ROUTINE {1}.{0}({arguments})",
    "foreign data wrapper": "FOREIGN DATA WRAPPER {0}",
    "foreign server": "FOREIGN SERVER {0}",
}
_FUTURE: dict[ObjectType, tuple[LiteralString, str]] = {
    "table": ("TABLES", "r"),
    "sequence": ("SEQUENCES", "S"),
    "function": ("FUNCTIONS", "f"),
    "type": ("TYPES", "T"),
    "schema": ("SCHEMAS", "n"),
}

_WANTED = """
    WITH wanted AS (
        SELECT %s::text AS name, (SELECT oid FROM pg_namespace WHERE nspname = %s) AS schema,
               %s::text AS attribute, %s::oid[] AS arguments, %s::text AS code, %s::oid AS role
    )
"""
_RELATION = "FROM wanted JOIN pg_class ON relname = name AND relnamespace = schema"
# Each gives the object's owner, its access list, and the letter of the list that a null stands for.
_OBJECT: dict[ObjectType, LiteralString] = {
    "database": "SELECT datdba, datacl, 'd' FROM wanted JOIN pg_database ON datname = name",
    "schema": "SELECT nspowner, nspacl, 'n' FROM wanted JOIN pg_namespace ON nspname = name",
    "table": f"SELECT relowner, relacl, 'r' {_RELATION} AND relkind IN ('r', 'p', 'v', 'm', 'f')",
    "sequence": f"SELECT relowner, relacl, 's' {_RELATION} AND relkind = 'S'",
    "column": f"""SELECT relowner, attacl, 'c' {_RELATION}
        JOIN pg_attribute ON attrelid = pg_class.oid AND attname = attribute""",
    "routine": """SELECT proowner, proacl, 'f' FROM wanted JOIN pg_proc
        ON proname = name AND pronamespace = schema
        AND ARRAY(SELECT unnest(proargtypes)) = arguments""",
    "foreign data wrapper": """SELECT fdwowner, fdwacl, 'F'
        FROM wanted JOIN pg_foreign_data_wrapper ON fdwname = name""",
    "foreign server": """SELECT srvowner, srvacl, 'S'
        FROM wanted JOIN pg_foreign_server ON srvname = name""",
}
# Without a row, a schema adds nothing, and the database as a whole has the built-in defaults.
_DEFAULTS = """
    SELECT pg_roles.oid, defaclacl, CASE WHEN schema IS NULL THEN translate(code, 'S', 's') END
    FROM wanted JOIN pg_roles ON rolname = name LEFT JOIN pg_default_acl
    ON defaclrole = pg_roles.oid AND defaclnamespace = coalesce(schema, 0)
    AND defaclobjtype::text = code
"""
# What a third role granted is not ours to revoke, so it does not count.
_HELD = """
    SELECT pg_get_userbyid(owner) AS owner, (
        SELECT coalesce(json_object_agg(privilege_type, is_grantable ORDER BY is_grantable), '{}')
        FROM wanted, aclexplode(nullif(coalesce(acl, acldefault(letter::"char", owner)), '{}'))
        WHERE grantee = role AND (grantor = owner OR pg_get_userbyid(grantor) = current_user)
    ) AS held
    FROM object
"""
_TYPE = """
    SELECT pg_type.oid, nspname, typname FROM pg_type
    JOIN pg_namespace ON pg_namespace.oid = typnamespace
    WHERE pg_type.oid = coalesce(to_regtype(%s), to_regtype(quote_ident(%s) || '.' || %s))
"""
# From version 16 each grantor has a row of its own. A superuser's is the bootstrap role's, 10.
_MEMBERSHIP = """
    SELECT admin_option, to_json(link) -> 'inherit_option' AS inherit FROM pg_auth_members AS link
    WHERE pg_get_userbyid(roleid) = %s AND pg_get_userbyid(member) = %s
      AND (%s OR CASE WHEN current_setting('is_superuser')::bool THEN grantor = 10
                      ELSE pg_has_role(grantor, 'USAGE') END)
"""


class PrivilegeTarget(Model):
    """A role, and an object that it can hold privileges on."""

    role: Name
    object_type: ObjectType
    name: Name = ""
    database: Name = ""
    """The database that holds the object. Roles and databases are in none."""
    in_schema: Name = ""
    column: Name = ""
    args: tuple[str, ...] = ()
    created_by: Name = ""
    """For default privileges: the role whose future objects are meant."""

    def __str__(self) -> str:
        if self.created_by:
            return f'future {self.object_type}s of "{self.created_by}"' + (
                f' in schema "{self.in_schema}"' if self.in_schema else ""
            )
        path = ".".join(f'"{part}"' for part in (self.in_schema, self.name, self.column) if part)
        arguments = f"({', '.join(self.args)})" if self.object_type == "routine" else ""
        return f"{self.object_type} {path}{arguments}"


def expand(object_type: ObjectType, privileges: Iterable[str], major: int) -> list[str]:
    """The privileges as the catalogs name them. Refuses any that the type does not have."""
    known = [name for name in _PRIVILEGES[object_type] if name != "MAINTAIN" or major >= 17]
    given = {"TEMPORARY" if name == "TEMP" else name for name in privileges}
    if unknown := given - {*known, "ALL", "ALL PRIVILEGES"}:
        raise ValueError(
            f"{min(unknown)} is not a privilege on a {object_type}: use ALL, {', '.join(known)}"
        )
    return [name for name in known if given & {name, "ALL", "ALL PRIVILEGES"}]


class TargetAcl:
    """Reads and changes the privileges of one target, through a session on its database."""

    def __init__(self, server: Server, target: PrivilegeTarget) -> None:
        self.server = server
        self._target = target
        self.owner = ""
        self.held: dict[str, bool] = {}
        """Each privilege that the role holds, and whether the role may grant it to others."""
        self.inherits: bool | None = None
        self._role = 0 if target.role == "public" else self._oid(target.role)
        if target.in_schema and not server.row(
            "SELECT 1 FROM pg_namespace WHERE nspname = %s", target.in_schema
        ):
            raise AbsentError(f'schema "{target.in_schema}" does not exist')
        self._types = [self._type(name) for name in target.args]
        if target.object_type == "role":
            self._read_membership()
        else:
            self._read_list()

    def grant(self, privileges: Iterable[str], *, option: bool) -> None:
        target = self._target
        if target.object_type == "role":
            admin = " WITH ADMIN OPTION" if option else ""
            self.server.run("GRANT {0} TO {1}" + admin, target.name, target.role)
        else:
            onward = " WITH GRANT OPTION" if option else ""
            self._run("GRANT {what} ON {on} TO {0}" + onward, privileges)

    def revoke(self, privileges: Iterable[str], *, only_option: bool) -> None:
        """Revokes with CASCADE, or a role could keep a privilege by granting it onward."""
        target = self._target
        if target.object_type == "role":
            verb = "REVOKE ADMIN OPTION FOR" if only_option else "REVOKE"
            self.server.run(verb + " {0} FROM {1} CASCADE", target.name, target.role)
        else:
            verb = "REVOKE GRANT OPTION FOR" if only_option else "REVOKE"
            self._run(verb + " {what} ON {on} FROM {0} CASCADE", privileges)

    def _run(self, statement: LiteralString, privileges: Iterable[str]) -> None:
        target, asked = self._target, set(privileges)
        suffix = " ({0})" if target.column else ""
        what = sql.SQL(", ").join(
            clause(name + suffix, target.column)
            for name in _PRIVILEGES[target.object_type]
            if name in asked
        )
        if target.created_by:
            scope = " IN SCHEMA {2} " if target.in_schema else " "
            statement = "ALTER DEFAULT PRIVILEGES FOR ROLE {1}" + scope + statement
            on = clause(_FUTURE[target.object_type][0])
        else:
            types = (sql.Identifier(row["nspname"], row["typname"]) for row in self._types)
            arguments = sql.SQL(", ").join(types)
            on = clause(_ON[target.object_type], target.name, target.in_schema, arguments=arguments)
        names = (target.role, target.created_by, target.in_schema)
        self.server.run(statement, *names, what=what, on=on)

    def _read_list(self) -> None:
        target = self._target
        if target.created_by:
            self._oid(target.created_by)
            source, code = _DEFAULTS, _FUTURE[target.object_type][1]
        else:
            source, code = _OBJECT[target.object_type], ""
        found = self.server.row(
            f"{_WANTED}, object (owner, acl, letter) AS ({source}) {_HELD}",
            target.created_by or target.name,
            target.in_schema,
            target.column,
            [row["oid"] for row in self._types],
            code,
            self._role,
        )
        if found is None:
            raise AbsentError(f"{target} does not exist")
        self.owner, self.held = found["owner"], found["held"]

    def _read_membership(self) -> None:
        target = self._target
        self._oid(target.name)
        found = self.server.row(_MEMBERSHIP, target.name, target.role, self.server.major < 16)
        self.held = {MEMBER: found["admin_option"]} if found else {}
        self.inherits = found["inherit"] if found else None

    def _oid(self, role: str) -> int:
        found = self.server.row("SELECT oid FROM pg_roles WHERE rolname = %s", role)
        if found is None:
            raise AbsentError(f'role "{role}" does not exist')
        return int(found["oid"])

    def _type(self, name: str) -> dict[str, Any]:
        try:
            found = self.server.row(_TYPE, name, self._target.in_schema, name)
        except (errors.SyntaxError, errors.FeatureNotSupported):
            found = None  # raising would let one bad name in the status fail every reconcile
        if found is None:
            raise AbsentError(f"type {name} does not exist")
        return found
