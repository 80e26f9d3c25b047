"""A database and its owning role, under one name.

The role's comment holds the uid of the managed resource that it was made for, and its claim's
namespace. A tenant can change its database's comment but not its role's. A database counts as ours
only while that role owns it.
"""

import secrets
from dataclasses import dataclass

from reconcilers import Managed, Observation, RefusedError
from reconcilers.providers.postgres import connect_roles, marks
from reconcilers.providers.postgres.marks import Mark
from reconcilers.providers.postgres.server import (
    AUTHORITY,
    HALF_DROPPED,
    Server,
    ServerError,
    address,
    identifier,
)
from reconcilers.providers.postgres.types import Observed, Parameters
from reconcilers.resource import meta
from reconcilers.resource.paths import dig

_ROLE = """
    SELECT rolname AS name, rolconnlimit AS connection_limit,
           rolcanlogin AND coalesce(rolvaliduntil, 'infinity') = 'infinity' AS can_sign_in,
           pg_has_role(oid, 'USAGE') AS inherited, shobj_description(oid, 'pg_authid') AS comment,
           (SELECT count(*) FROM pg_stat_activity WHERE usesysid = role.oid) AS sessions
    FROM pg_roles AS role
    WHERE oid IN (SELECT objoid FROM pg_shdescription
                  WHERE classoid = 'pg_authid'::regclass AND starts_with(description, %s))
       OR rolname = %s
    ORDER BY shobj_description(oid, 'pg_authid') LIKE 'xplane-admin:%%' IS NOT TRUE, rolname <> %s
"""
_DATABASE = """
    SELECT pg_get_userbyid(datdba) AS owner, datconnlimit AS connection_limit,
           datallowconn AND NOT datistemplate AS open,
           EXISTS (SELECT FROM aclexplode(coalesce(datacl, acldefault('d', datdba)))
                   WHERE grantee = 0) AS public,
           has_database_privilege(datdba, oid, 'CONNECT') AS owner_connects,
           ARRAY(SELECT DISTINCT pg_get_userbyid(grantee)::text FROM aclexplode(datacl)
                 WHERE grantee <> datdba
                   AND starts_with(shobj_description(grantee, 'pg_authid'), %s)) AS other_tenants
    FROM pg_database WHERE datname = %s
"""
# The databases in which a tenant can block a role's removal: template1, which lets everybody in,
# and the tenant's own, where it can grant to the role. What the role owns in any other database is
# somebody's data, and is never dropped.
_DATABASES_TO_CLEAN = """
    SELECT datname AS name FROM pg_shdepend JOIN pg_database ON pg_database.oid = dbid
    WHERE refobjid = (SELECT oid FROM pg_roles WHERE rolname = %s)
    GROUP BY datname, datdba
    HAVING datname = 'template1'
        OR starts_with(shobj_description(datdba, 'pg_authid'), %s) AND every(deptype <> 'o')
"""


@dataclass(frozen=True)
class _Role:
    name: str
    connection_limit: int
    can_sign_in: bool
    inherited: bool
    sessions: int
    comment: str | None


@dataclass(frozen=True)
class _Database:
    owner: str
    connection_limit: int
    open: bool
    public: bool
    owner_connects: bool
    other_tenants: list[str]


class Instances:
    """The DatabaseInstance provider. Each step is repeatable, and observe sees partial work."""

    def connect(self, resource: Managed[Parameters]) -> None:
        self._name = identifier(resource.external_name)
        self._marked_as = marks.INSTANCE + resource.uid
        self._is_adopting = resource.adopting
        credentials = resource.credentials
        self._server = Server(address(credentials), credentials.get(AUTHORITY, ""))
        try:
            self._server.lock(self._name)
        except BaseException:
            self._server.close()
            raise

    def disconnect(self) -> None:
        self._server.close()

    def observe(self, resource: Managed[Parameters]) -> Observation:
        role = self._our_role()
        if resource.deleting:
            return Observation(exists=role is not None)
        database = self._database(self._name)
        self._refuse_what_is_not_ours(role, database)
        password = _password(resource) or secrets.token_urlsafe(24)
        connection = {
            "endpoint": self._server.host,
            "port": self._server.port,
            "username": self._name,
            "password": password,
            "database": self._name,
        }
        if role is None:
            self._check_version(resource.parameters)
        if role is None or database is None or database.connection_limit == HALF_DROPPED:
            return Observation(exists=False, connection=connection)
        to_try = None if resource.connection is None else password
        outage = self._why_unusable(role, database, to_try)
        drift = outage or _drift(role, database, resource.parameters)
        if resource.may("Update") and role.comment != self._comment(resource, role.comment):
            drift = drift or "its role has yet to be marked with its namespace"
        observed = Observed(
            database=self._name,
            role=self._name,
            server_version=self._server.version,
            server_id=self._server.system_identifier(),
            connection_limit=role.connection_limit,
        )
        return Observation(
            exists=True,
            ready=not outage,
            message=outage,
            up_to_date=not drift,
            diff=drift,
            at_provider=observed,
            connection=connection,
        )

    def create(self, resource: Managed[Parameters]) -> None:
        if self._our_role() is None:
            with self._server.transaction():  # so that no role of ours is ever without its mark
                self._server.run("CREATE ROLE {0}", self._name)
                self._mark(resource, None)
        elif (half := self._database(self._name)) and half.connection_limit == HALF_DROPPED:
            self._refuse_what_is_not_ours(self._our_role(), half)
            self._server.run("DROP DATABASE {0}", self._name)
        self._converge(resource, may_create=True)

    def update(self, resource: Managed[Parameters]) -> None:
        self._converge(resource, may_create=False)

    def _converge(self, resource: Managed[Parameters], *, may_create: bool) -> None:
        if role := self._our_role():
            self._mark(resource, role.comment)
            connect_roles.sync(self._server, _claims_namespace(resource))
        limit = resource.parameters.connection_limit
        self._update_role(limit, _password(resource))
        self._update_database(limit, may_create=may_create)

    def delete(self, resource: Managed[Parameters]) -> None:
        role = self._our_role()
        if role is None:
            return
        run, name = self._server.run, role.name
        self._inherit(role)
        run("ALTER ROLE {0} NOLOGIN", name)
        database = self._database(name)
        if database and database.owner == name:
            if database.connection_limit != HALF_DROPPED:
                run("ALTER DATABASE {0} IS_TEMPLATE false", name)
            run("DROP DATABASE {0} WITH (FORCE)", name)
        # A tenant can keep a session, and leave things, in the database that we are connected to.
        self._server.rows(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = %s", name
        )
        run("DROP OWNED BY {0}", name)
        for row in self._server.rows(_DATABASES_TO_CLEAN, name, marks.INSTANCE):
            self._server.drop_owned(name, row["name"])
        run("DROP ROLE {0}", name)

    def _our_role(self) -> _Role | None:
        """This resource's role, found by its mark so that a new external name cannot hide it."""
        for row in self._server.rows(_ROLE, self._marked_as, self._name, self._name):
            mark = Mark.parse(row["comment"])
            if mark.resource == self._marked_as if mark else self._is_adoptable(row["name"]):
                return _Role(**row)
        return None

    def _is_adoptable(self, role: str) -> bool:
        database = self._database(role) if self._is_adopting else None
        return database is not None and database.owner == role != self._server.user

    def _comment(self, resource: Managed[Parameters], current: str | None) -> str:
        """The role's comment. It keeps a deleted claim's namespace, whose data this still is."""
        mark = Mark.parse(current)
        namespace = _claims_namespace(resource) or (mark and mark.namespace) or ""
        return Mark(self._marked_as, namespace).comment(current)

    def _mark(self, resource: Managed[Parameters], current: str | None) -> None:
        if (comment := self._comment(resource, current)) != current:
            self._server.run("COMMENT ON ROLE {0} IS {comment}", self._name, comment=comment)

    def _database(self, name: str) -> _Database | None:
        row = self._server.row(_DATABASE, marks.INSTANCE, name)
        return _Database(**row) if row else None

    def _refuse_what_is_not_ours(self, role: _Role | None, database: _Database | None) -> None:
        name = self._name
        if role and role.name != name:
            raise ServerError(
                f'its role is named "{role.name}", not "{name}": restore the external name'
            )
        if not role and self._server.rows("SELECT FROM pg_roles WHERE rolname = %s", name):
            raise RefusedError(
                f'role "{name}" already exists and was not made for this resource: choose another'
                f" external name. {meta.ADOPT} takes over a role that no other resource has"
                " marked, and that owns a database of its name"
            )
        if database and not (role and database.owner == name):
            restored = f': if it was restored, make role "{name}" its owner' if role else ""
            raise RefusedError(
                f'database "{name}" already exists and was not made for this resource{restored}'
            )

    def _check_version(self, parameters: Parameters) -> None:
        if self._server.major < (parameters.minimum_version or 0):
            raise ServerError(
                f"the server runs PostgreSQL {self._server.major},"
                f" and at least {parameters.minimum_version} is asked for: lower the claim's"
                " engineVersion or, without a claim, spec.forProvider.minimumVersion"
            )

    def _why_unusable(self, role: _Role, database: _Database, password: str | None) -> str:
        """Why the tenant cannot use its database, or an empty string."""
        if not (database.open and database.owner_connects):
            return "the database is closed or has become a template"
        if not role.can_sign_in:
            return "the role is locked or set to expire"
        refusal = password and self._server.sign_in_error(self._name, password, self._name)
        # The server checks the password before the limit, and a tenant at its limit is healthy.
        limits = (role.connection_limit, database.connection_limit)
        is_full = any(0 <= limit <= role.sessions for limit in limits)
        if not refusal or (is_full and "authentication failed" not in refusal):
            return ""
        return f"the Secret does not sign in: {refusal}"

    def _update_role(self, limit: int, password: str | None) -> None:
        run, name = self._server.run, self._name
        run("ALTER ROLE {0} LOGIN VALID UNTIL 'infinity' CONNECTION LIMIT {n}", name, n=limit)
        if password:
            hashed = self._server.hash_password(name, password)
            run("ALTER ROLE {0} PASSWORD {hashed}", name, hashed=hashed)
        if role := self._our_role():
            self._inherit(role)

    def _inherit(self, role: _Role) -> None:
        """Makes the admin a member of the role, or a REVOKE on its database would only warn."""
        if self._server.major >= 16:
            self._server.run("GRANT {0} TO CURRENT_USER WITH INHERIT TRUE, SET TRUE", role.name)
        elif not role.inherited:
            self._server.run("GRANT {0} TO CURRENT_USER", role.name)

    def _update_database(self, limit: int, *, may_create: bool) -> None:
        run, name = self._server.run, self._name
        database = self._database(name)
        if database and database.owner != name:
            raise ServerError(f'database "{name}" has just been made by somebody else')
        if database is None and not may_create:
            raise ServerError(f'database "{name}" has just been dropped')
        if database is None:
            # A session on template1 would block this. No connections until PUBLIC is shut out.
            run("CREATE DATABASE {0} OWNER {0} TEMPLATE template0 ALLOW_CONNECTIONS false", name)
        with self._server.transaction():
            run("REVOKE ALL ON DATABASE {0} FROM PUBLIC", name)
            for other in database.other_tenants if database else []:
                run("REVOKE ALL ON DATABASE {0} FROM {1} CASCADE", name, other)
            run("GRANT ALL ON DATABASE {0} TO {0}", name)
            run(
                "ALTER DATABASE {0} ALLOW_CONNECTIONS true IS_TEMPLATE false CONNECTION LIMIT {n}",
                name,
                n=limit,
            )


def _claims_namespace(resource: Managed[Parameters]) -> str:
    return dig(resource.object, "spec", "claimRef", "namespace") or ""


def _password(resource: Managed[Parameters]) -> str | None:
    return (resource.connection or {}).get("password")


def _drift(role: _Role, database: _Database, parameters: Parameters) -> str:
    limit = parameters.connection_limit
    if database.public or database.other_tenants:
        return "other roles may connect to the database"
    for found in (role, database):
        if found.connection_limit != limit:
            return f"the connection limit is {found.connection_limit}, not {limit}"
    return ""
