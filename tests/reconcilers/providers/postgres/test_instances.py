"""The PostgreSQL provider, as an admin that has only CREATEDB and CREATEROLE."""

import itertools
import uuid
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import psycopg
import pytest
from psycopg import sql

from reconcilers import Managed, PostgreSQLFields, RefusedError
from reconcilers.providers.postgres import server, types
from reconcilers.providers.postgres.instances import Instances
from reconcilers.providers.postgres.server import Server, ServerError
from reconcilers.runtime import queue
from tests.reconcilers.classic_provider import Crash
from tests.support import eventually
from tests.support.cluster import unique


class Tenant:
    """One resource, driven in the order that the loop promises."""

    def __init__(self, postgres, name=None, **parameters):
        self.resource = Managed(
            name="test",
            uid=str(uuid.uuid4()),
            external_name=name or unique("tenant"),
            parameters=types.Parameters(**parameters),
            credentials={"url": postgres.admin_url},
            connection={},
        )
        self.name = server.identifier(self.resource.external_name)

    @contextmanager
    def session(self):
        provider = Instances()
        provider.connect(self.resource)
        try:
            yield provider
        finally:
            provider.disconnect()

    def run(self):
        with self.session() as provider:
            seen = provider.observe(self.resource)
            if self.resource.connection is not None:
                self.resource = replace(self.resource, connection=seen.connection)
            if not seen.exists:
                provider.create(self.resource)
            elif not seen.up_to_date:
                provider.update(self.resource)
        return seen

    def converge(self):
        self.run()
        seen = self.run()
        assert (seen.exists, seen.ready, seen.up_to_date) == (True, True, True), seen
        return self

    def delete(self):
        resource = replace(self.resource, deleting=True)
        with self.session() as provider:
            if provider.observe(resource).exists:
                provider.delete(resource)
            assert not provider.observe(resource).exists

    def connect(self, database=None):
        secret = self.resource.connection
        return psycopg.connect(
            host=secret["endpoint"],
            port=secret["port"],
            user=secret["username"],
            password=secret["password"],
            dbname=database or secret["database"],
            autocommit=True,
        )


@pytest.fixture
def tenant(managed_postgres):
    return lambda *arguments, **options: Tenant(managed_postgres, *arguments, **options)


@pytest.fixture
def root(managed_postgres):
    with managed_postgres.connect() as connection:
        yield connection


def run(connection, statement, *names):
    connection.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))


def exists(root, name):
    """Whether the role and the database exist."""
    return root.execute(
        "SELECT EXISTS (SELECT FROM pg_roles WHERE rolname = %(name)s),"
        " EXISTS (SELECT FROM pg_database WHERE datname = %(name)s)",
        {"name": name},
    ).fetchone()


def test_a_tenant_owns_its_database_and_no_other_tenant_gets_in(tenant):
    ours, theirs = tenant().converge(), tenant().converge()
    with ours.connect() as session:
        session.execute("CREATE TABLE notes (text text)")
        run(session, "GRANT CONNECT ON DATABASE {} TO {}", ours.name, theirs.name)
    ours.converge()
    with pytest.raises(psycopg.OperationalError, match="permission denied"):
        theirs.connect(ours.name)


@pytest.mark.parametrize(
    ("statement", "diff"),
    [
        ("ALTER DATABASE {} CONNECTION LIMIT 3", "limit is 3, not 5"),
        ("ALTER ROLE {} CONNECTION LIMIT 0", "limit is 0, not 5"),
        ("ALTER ROLE {} PASSWORD 'other'", "does not sign in: password authentication failed"),
        ("ALTER ROLE {} NOLOGIN", "locked"),
        ("ALTER ROLE {} VALID UNTIL '2001-01-01'", "expire"),
        ("ALTER DATABASE {} ALLOW_CONNECTIONS false", "closed"),
        ("REVOKE CONNECT ON DATABASE {0} FROM {0}", "closed"),
        ("GRANT CONNECT ON DATABASE {} TO PUBLIC", "other roles"),
    ],
)
def test_drift_is_named_and_repaired(tenant, root, statement, diff):
    ours = tenant(connection_limit=5).converge()
    run(root, statement, ours.name)
    assert diff in ours.run().diff
    assert ours.run().up_to_date
    ours.connect().close()


def test_a_tenant_at_its_connection_limit_is_still_healthy(tenant):
    ours = tenant(connection_limit=1).converge()
    with eventually(ours.connect, ignoring=[psycopg.OperationalError]):
        assert ours.run().up_to_date
        ours.resource = replace(ours.resource, connection={})
        assert "authentication failed" in ours.run().diff
        assert ours.run().up_to_date


def test_a_lost_secret_gets_a_new_password_that_works(tenant):
    ours = tenant().converge()
    old = ours.resource.connection["password"]
    ours.resource = replace(ours.resource, connection={})
    ours.converge().connect().close()
    assert ours.resource.connection["password"] != old


def test_without_a_secret_the_role_has_no_password(tenant, root):
    ours = tenant()
    ours.resource = replace(ours.resource, connection=None)
    ours.converge()
    query = "SELECT rolpassword FROM pg_authid WHERE rolname = %s"
    assert root.execute(query, [ours.name]).fetchone() == (None,)


def test_a_tenant_cannot_block_a_creation_or_a_deletion(tenant, root):
    ours = tenant().converge()
    with (
        ours.connect() as own,
        ours.connect("template1") as template,
        ours.connect("postgres") as shared,
    ):
        run(own, "ALTER DATABASE {} IS_TEMPLATE true", ours.name)
        run(own, "COMMENT ON DATABASE {} IS 'not yours'", ours.name)
        shared.execute("SELECT lo_create(0)")
        template.execute("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
        with (other := tenant().converge()).connect() as theirs:
            theirs.execute("CREATE TABLE notes ()")
            run(theirs, "GRANT SELECT ON notes TO {}", ours.name)
            run(theirs, "ALTER DATABASE {} SET default_transaction_read_only = on", other.name)
            ours.delete()
            theirs.execute("SELECT FROM notes")
    assert exists(root, ours.name) == (False, False)


@pytest.mark.parametrize("what", ["ROLE", "DATABASE", "tenant"])
def test_what_was_not_made_for_a_resource_is_neither_taken_over_nor_dropped(tenant, root, what):
    if what == "tenant":
        name = tenant().converge().name
    else:
        run(root, f"CREATE {what} {{}}", name := unique("theirs"))
    before = exists(root, name)
    intruder = tenant(name)

    with pytest.raises(RefusedError, match="was not made for this resource"):
        intruder.run()
    intruder.delete()
    assert exists(root, name) == before


def test_a_database_that_has_changed_hands_is_left_behind(tenant, root):
    ours = tenant().converge()
    run(root, "ALTER DATABASE {} OWNER TO CURRENT_USER", ours.name)
    with pytest.raises(RefusedError, match="was not made for this resource"):
        ours.run()
    ours.delete()
    assert exists(root, ours.name) == (False, True)


def test_a_changed_external_name_neither_doubles_nor_leaks_nor_drops_another(tenant, root):
    ours, theirs = tenant().converge(), tenant().converge()
    ours.resource = replace(ours.resource, external_name=theirs.name)
    with pytest.raises(ServerError, match="restore the external name"):
        ours.run()
    ours.delete()
    assert (exists(root, ours.name), exists(root, theirs.name)) == ((False, False), (True, True))


@pytest.mark.parametrize("name", ['x"; DROP ROLE y; --', "it's 100% {0} %s", "é" * 40, "Select"])
def test_any_name_stays_a_name(tenant, root, name):
    ours = tenant(name).converge()
    with ours.connect() as session:
        assert session.execute("SELECT current_database()").fetchone() == (ours.name,)
    ours.delete()
    assert exists(root, ours.name) == (False, False)


def test_long_names_do_not_collide(tenant):
    first, second = (tenant("n" * 70 + end).converge() for end in "ab")
    assert first.name != second.name
    assert len(first.name) == 63


def test_a_crash_after_any_statement_heals_and_never_opens_the_database(tenant, root, monkeypatch):
    real, left = Server.run, [0]

    def dying(self, *arguments, **options):
        real(self, *arguments, **options)
        left[0] -= 1
        if left[0] == 0:
            raise Crash

    monkeypatch.setattr(Server, "run", dying)
    is_open = "SELECT FROM pg_database WHERE datname = %s AND datallowconn AND datacl IS NULL"
    for statements in itertools.count(1):
        ours, left[0] = tenant(), statements
        with suppress(Crash):
            ours.run()
        assert root.execute(is_open, [ours.name]).fetchone() is None
        ours.converge().connect().close()
        with suppress(Crash):
            ours.delete()
        ours.delete()
        assert exists(root, ours.name) == (False, False)
        if left[0] > 0:
            break
    assert statements > 12


@pytest.mark.parametrize("then", ["converge", "delete"])
def test_a_half_dropped_database_is_finished_off(tenant, root, then):
    ours = tenant().converge()
    root.execute("UPDATE pg_database SET datconnlimit = -2 WHERE datname = %s", [ours.name])
    getattr(ours, then)()
    assert exists(root, ours.name) == (then == "converge",) * 2


def test_a_pass_holds_a_lock_that_an_idle_session_loses_within_the_lease(tenant, monkeypatch):
    ours = tenant()
    with ours.session(), monkeypatch.context() as patch:
        patch.setitem(server.SESSION_SETTINGS, "lock_timeout", "50ms")
        with pytest.raises(ServerError, match="another session"):
            ours.run()
    with closing(Server(server.address(ours.resource.credentials))) as session:
        idle = session.rows("SELECT setting::int FROM pg_settings WHERE name ~ '^idle.*session'")
    assert len(idle) == 2
    assert all(0 < row["setting"] < queue.LEASE * 1000 for row in idle)
    ours.converge()


def test_nothing_is_created_on_a_server_that_is_too_old(tenant, root):
    ours = tenant(minimum_version=99)
    with pytest.raises(ServerError, match="at least 99 is asked for"):
        ours.run()
    assert exists(root, ours.name) == (False, False)


@pytest.mark.parametrize(
    ("version", "major"),
    [("16", 16), ("9.6", 9), ("14.2", 14), (" v15 ", 15), ("", None), (None, None)],
)
def test_the_engine_version_gives_the_minimum_major_version(version, major):
    claim = PostgreSQLFields(engine_version=version)
    assert types.configure(claim, types.ClassParameters()).minimum_version == major


def test_an_engine_version_that_is_no_version_is_refused():
    with pytest.raises(ValueError, match="'latest' is not a version"):
        types.configure(PostgreSQLFields(engine_version="latest"), types.ClassParameters())


def test_credentials_are_read_as_people_save_them_and_never_quoted():
    found = server.address({"endpoint": "db\r\n", "username": "me\n", "password": "p w \n"})
    assert [found[k] for k in ("host", "user", "password", "port")] == ["db", "me", "p w ", "5432"]
    with pytest.raises(ServerError, match=r"^the credentials lack endpoint, password$"):
        server.address({"username": "me", "host": "db"})
    with pytest.raises(ServerError, match=r"^the credentials are not a valid PostgreSQL URL$"):
        server.address({"url": "postgres://me:hunter2%zz@db"})
    with pytest.raises(ServerError, match="as %40"):
        server.address({"url": "postgres://me:p@ssword@db"})


@pytest.mark.parametrize(
    ("given", "mode"),
    [
        ({"endpoint": "db.example.org"}, "verify-full"),
        ({"endpoint": "localhost,db.example.org"}, "verify-full"),
        ({"endpoint": "db.example.org", "sslmode": "require"}, "require"),
        ({"endpoint": "::1"}, "prefer"),
    ],
)
def test_tls_is_verified_except_on_loopback_or_by_choice(given, mode):
    found = server.address({"username": "me", "password": "secret", **given})
    assert (found["sslmode"], "sslrootcert" in found) == (mode, mode == "verify-full")


def test_a_named_server_without_tls_is_not_sent_the_password(tenant, managed_postgres):
    # libpq connects to hostaddr, and uses the name only to verify the certificate.
    url = f"{managed_postgres.admin_url}?host=db.example.org&hostaddr=127.0.0.1"
    ours = tenant()
    ours.resource = replace(ours.resource, credentials={"url": url})
    with pytest.raises(ServerError, match=r"does not support SSL.*clusterCA"):
        ours.run()


def test_what_a_role_owns_in_somebody_s_database_stops_its_deletion(tenant, root):
    ours, theirs = tenant().converge(), tenant().converge()
    run(root, "GRANT CONNECT, CREATE ON DATABASE {} TO {}", theirs.name, ours.name)
    with ours.connect(theirs.name) as session:
        session.execute("CREATE SCHEMA precious")
    with pytest.raises(psycopg.errors.DependentObjectsStillExist, match=theirs.name):
        ours.delete()
