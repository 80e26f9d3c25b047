"""Connect roles: on a namespace's database, one holds the privileges that PUBLIC would get.

PUBLIC includes other namespaces' roles, and whoever may connect can call the database's functions.
A connect role has only the namespace's own roles as members. It is found by its comment, and its
name is random, so that no namespace can take that name first.
"""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from psycopg import errors

from reconcilers.providers.postgres.marks import Mark
from reconcilers.providers.postgres.server import Server, identifier

_PREFIX = "xplane-admin/connect:"
"""Followed by NAMESPACE/DATABASE."""

_CONNECT_ROLES = """
    SELECT rolname AS name, description AS comment,
           pg_has_role(role.oid, 'MEMBER WITH ADMIN OPTION') AS is_writable,
           EXISTS (SELECT FROM pg_shdepend WHERE refclassid = classoid AND refobjid = role.oid)
               AS is_in_use
    FROM pg_roles AS role
    JOIN pg_shdescription ON objoid = role.oid AND classoid = 'pg_authid'::regclass
    WHERE starts_with(description, %s)
"""
_CANDIDATES = """
    SELECT * FROM (
        SELECT rolname AS name, description AS comment, role.oid IN (
            SELECT member FROM pg_auth_members
            WHERE roleid = (SELECT oid FROM pg_roles WHERE rolname = %s)
        ) AS is_member
        FROM pg_roles AS role
        JOIN pg_shdescription ON objoid = role.oid AND classoid = 'pg_authid'::regclass
    ) AS roles WHERE is_member OR strpos(comment, %s) > 0
"""
_MAKES_ROLES = "SELECT 1 FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolcreaterole)"


@dataclass(frozen=True)
class ConnectRole:
    name: str
    namespace: str
    is_writable: bool
    """Whether the provider's user administers it."""
    is_in_use: bool
    """The role holds a privilege somewhere, so it cannot be dropped."""


def find(server: Server, *, namespace: str = "", database: str = "") -> list[ConnectRole]:
    found = []
    for row in server.rows(_CONNECT_ROLES, f"{_PREFIX}{namespace}/" if namespace else _PREFIX):
        whose, _, its_database = row.pop("comment").removeprefix(_PREFIX).partition("/")
        if database in ("", its_database):
            found.append(ConnectRole(namespace=whose, **row))
    return found


def replace_public(server: Server, namespace: str, database: str) -> None:
    """Moves PUBLIC's privileges to the connect role. Call it in a transaction, and then `sync`."""
    server.run("REVOKE ALL ON DATABASE {0} FROM PUBLIC", database)
    name = next((role.name for role in find(server, namespace=namespace, database=database)), "")
    if not name and server.row(_MAKES_ROLES):
        name = identifier(f"{database}-connect-{secrets.token_hex(4)}")
        server.run("CREATE ROLE {0}" + (" ADMIN CURRENT_USER" if server.major < 16 else ""), name)
        comment = f"{_PREFIX}{namespace}/{database}"
        server.run("COMMENT ON ROLE {0} IS {comment}", name, comment=comment)
    if name:
        server.run("GRANT CONNECT, TEMPORARY ON DATABASE {0} TO {1}", database, name)


def membership_changes(server: Server, role: ConnectRole) -> dict[str, bool]:
    """The roles that have to join (True) or leave (False) the connect role."""
    changes = {}
    for row in server.rows(_CANDIDATES, role.name, role.namespace) if role.is_writable else ():
        mark = Mark.parse(row["comment"])
        if mark and mark.namespace and (mark.namespace == role.namespace) != row["is_member"]:
            changes[row["name"]] = not row["is_member"]
    return changes


def sync(server: Server, namespace: str, database: str = "") -> None:
    """Updates the members of the namespace's connect roles.

    Call this after committing a new role or connect role. If two are made at once, the later call
    then sees both.
    """
    for role in find(server, namespace=namespace, database=database) if namespace else ():
        for member, joins in membership_changes(server, role).items():
            # Another reconcile may have dropped either role, or made the same grant.
            with suppress(errors.UndefinedObject, errors.UniqueViolation):
                if joins:
                    inherit = " WITH INHERIT TRUE" if server.major >= 16 else ""
                    server.run("GRANT {0} TO {1}" + inherit, role.name, member)
                else:
                    server.run("REVOKE {0} FROM {1}", role.name, member)
