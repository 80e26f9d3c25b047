"""provider-sql's own CRDs and examples, through the real loop and the real API server."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest
import yaml

from reconcilers.kube.events import Recorder
from reconcilers.managed import secrets
from reconcilers.providers import sql
from reconcilers.resource import conditions
from reconcilers.resource.keys import SECRET, Key
from reconcilers.runtime import ownership, plugins
from reconcilers.runtime.controller import ReconcileContext
from tests.support.cluster import unique
from tests.support.wheel import CHECKOUT
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN, SUPERUSER, Postgres

PLUGIN = plugins.assemble(sql.controllers)
CONTROLLERS = {(c.query.kind.group, c.query.kind.kind): c for c in PLUGIN.controllers}

GRANTED_ON = """
    CREATE TABLE test_table (id int);
    CREATE TABLE test_table_column (test_column int, other int);
    CREATE SEQUENCE test_sequence_1;
    CREATE SEQUENCE test_sequence_2;
    CREATE PROCEDURE test_procedure(text) LANGUAGE sql AS 'SELECT 1';
    REVOKE ALL ON PROCEDURE test_procedure FROM PUBLIC;
    CREATE FOREIGN DATA WRAPPER test_foreign_data_wrapper;
    CREATE SERVER test_foreign_server FOREIGN DATA WRAPPER test_foreign_data_wrapper;
"""
NO_LONGER_GRANTED_ON = """
    DROP TABLE test_table, test_table_column;
    DROP SEQUENCE test_sequence_1, test_sequence_2;
    DROP PROCEDURE test_procedure;
"""
GRANTS_IN_DB1 = [
    "has_table_privilege('no-grants-role', 'test_table', 'INSERT')",
    "has_table_privilege('example-role', 'test_table', 'TRUNCATE')",
    "has_column_privilege('no-grants-role', 'test_table_column', 'test_column', 'UPDATE')",
    "has_sequence_privilege('no-grants-role', 'test_sequence_1', 'USAGE')",
    "has_sequence_privilege('no-grants-role', 'test_sequence_2', 'UPDATE')",
    "has_function_privilege('no-grants-role', 'test_procedure(text)', 'EXECUTE')",
    "has_foreign_data_wrapper_privilege('no-grants-role', 'test_foreign_data_wrapper', 'USAGE')",
    "has_server_privilege('no-grants-role', 'test_foreign_server', 'USAGE')",
    "has_database_privilege('example-role', 'example', 'CREATE WITH GRANT OPTION')",
    "pg_has_role('example-role', 'parent-role', 'MEMBER WITH ADMIN OPTION')",
]
FACTS = {
    "db1": [
        *GRANTS_IN_DB1,
        "NOT has_table_privilege('no-grants-role', 'test_table', 'DELETE')",
        "NOT has_column_privilege('no-grants-role', 'test_table_column', 'other', 'UPDATE')",
        "NOT has_database_privilege('public', 'db1', 'CONNECT')",
        "NOT has_schema_privilege('public', 'public', 'USAGE')",
        "nspowner::regrole::text = 'ownerrole' FROM pg_namespace WHERE nspname = 'public'",
        "count(*) = 2 FROM pg_database WHERE datdba = 'ownerrole'::regrole",
        "count(*) = 1 FROM pg_auth_members WHERE roleid = 'ownerrole'::regrole AND member = 10",
        "rolcreatedb AND NOT rolcanlogin FROM pg_roles WHERE rolname = 'example-role'",
        """rolconnlimit = 10 AND rolconfig @> ARRAY['statement_timeout=123',
           'search_path="$user", public'] FROM pg_roles WHERE rolname = 'parent-role'""",
    ],
    "example": [
        "has_schema_privilege('no-grants-role', 'my-schema', 'CREATE WITH GRANT OPTION')",
        "pg_get_userbyid(nspowner) = 'example-role' FROM pg_namespace WHERE nspname = 'my-schema'",
        "extversion = '1.4' FROM pg_extension WHERE extname = 'hstore'",
        "extversion = '1.1' FROM pg_extension WHERE extname = 'ltree'",
        *(
            f"""count(*) = {count} FROM pg_default_acl, aclexplode(defaclacl)
                WHERE pg_get_userbyid(defaclrole) = 'owner-role'
                AND pg_get_userbyid(grantee) = '{role}'"""
            for role, count in [("writer-role", 12), ("reader-role", 6)]
        ),
    ],
    "strategy-db": ["to_regclass('copied') IS NOT NULL"],
}
NOT_INHERITED = """pg_has_role('master-user', 'admin-role', 'MEMBER')
                   AND NOT pg_has_role('master-user', 'admin-role', 'USAGE')"""


@pytest.fixture(scope="module")
def installed(cluster):
    ownership.install(cluster.client, PLUGIN.crds)
    yield
    cluster.uninstall(*PLUGIN.crds)


@pytest.fixture
def loops(cluster, installed):
    return Loops(cluster.client)


@pytest.fixture
def fresh(supervisor):
    server = Postgres(supervisor, binaries.fetch(binaries.STORAGE, print), unique("fresh"))
    server.start("fsync=off", "autovacuum=off", "log_statement=all")
    supervisor.wait_ready(server.name)
    yield server
    supervisor.stop(server.name)


class Loops:
    """Runs passes in this process, and records every write to the cluster, events included."""

    def __init__(self, client):
        self.client = client
        self.writes = []

    def __getattr__(self, name):
        return getattr(self.client.transport, name)

    def send(self, method, path, **options):
        if method != "GET":
            self.writes.append((method, path))
        return self.client.transport.send(method, path, **options)

    def create(self, *objects):
        for obj in objects:
            self.client.create(kind_of(obj), obj, strict=True)

    def get(self, obj):
        return self.client.find(kind_of(obj), Key.of(obj))

    def run(self, objects):
        client = replace(self.client, transport=self)

        def one(obj):
            controller = controller_of(obj)
            events = Recorder(client, controller.name)
            controller.reconcile(ReconcileContext(Key.of(obj), client, events, lambda: math.inf))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(one, objects))

    def until(self, is_done, objects):
        """Rounds of passes over those that are not done yet."""
        for _ in range(8):
            self.run(objects)
            if not (objects := [obj for obj in objects if not is_done(self.get(obj))]):
                return
        raise AssertionError({obj["metadata"]["name"]: self.why(obj) for obj in objects})

    def delete(self, objects):
        for obj in objects:
            self.client.delete(kind_of(obj), Key.of(obj))
        self.until(lambda found: found is None, objects)

    def why(self, obj):
        return conditions.find(self.get(obj), "Synced").get("message", "")

    def secret(self, namespace, name):
        return secrets.decode(self.client.get(SECRET, Key(namespace, name)))


def controller_of(obj):
    return CONTROLLERS[obj["apiVersion"].partition("/")[0], obj["kind"]]


def kind_of(obj):
    return SECRET if obj["kind"] == "Secret" else controller_of(obj).query.kind


def is_ready(obj):
    wanted = ["Ready"] if obj["kind"] == "ProviderConfig" else ["Ready", "Synced", "UpToDate"]
    return all(conditions.is_true(obj, type) for type in wanted)


def secret(namespace, name, **data):
    metadata = {"namespace": namespace, "name": name}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


def credentials(server, namespace, user):
    address = {"endpoint": HOST, "port": str(server.port)}
    return secret(namespace, "db-conn", username=user, password=server.password(user), **address)


def ask(server, database, query):
    with psycopg.connect(server.url(SUPERUSER, database), autocommit=True) as session:
        answer = session.execute(query)
        return answer.fetchone()[0] if answer.description else None


def untrue(server, database, facts):
    with psycopg.connect(server.url(SUPERUSER, database)) as session:
        return [fact for fact in facts if session.execute(f"SELECT {fact}").fetchone() != (True,)]


def fields(schema, path=""):
    for name, field in schema.get("items", schema).get("properties", {}).items():
        yield f"{path}{name}"
        yield from fields(field, f"{path}{name}.")


def test_the_crds_have_the_fields_of_provider_sql(corpus):
    def spec_and_status(crd):
        [version] = crd["spec"]["versions"]
        found = set(fields(version["schema"]["openAPIV3Schema"]))
        # Nothing acts on the policy of a reference to a ProviderConfig, so it is not offered.
        found = {name for name in found if "providerConfigRef.policy" not in name}
        status = {name for name in found if name.startswith("status")}
        return found - status - {"apiVersion", "kind", "metadata"}, status

    ours = {crd["metadata"]["name"]: crd for crd in PLUGIN.crds}
    paths = (corpus / "provider-sql/crds").glob("postgresql.*")
    theirs = [yaml.safe_load(path.read_text()) for path in paths]
    assert ours.keys() == {crd["metadata"]["name"] for crd in theirs}
    unequal = {}
    for crd in theirs:
        name = crd["metadata"]["name"]
        assert ours[name]["spec"]["scope"] == crd["spec"]["scope"]
        (spec, status), (our_spec, our_status) = map(spec_and_status, (crd, ours[name]))
        if crd["spec"]["scope"] == "Namespaced":  # here it may be given, if it is the object's own
            our_spec -= {name for name in our_spec if name.endswith("SecretRef.namespace")}
        if "providerconfigs." in name:  # the fields that keep namespaces apart
            our_spec -= {n for n in our_spec if n.startswith(("spec.shared", "spec.allowedName"))}
        if "usages" in name:  # only the loop writes these
            our_spec &= spec
        if difference := (spec ^ our_spec) | (status - our_status):
            unequal[name] = sorted(difference)
    assert unequal == {}


@pytest.mark.parametrize("scope", ["cluster", "namespaced"])
def test_the_examples_become_ready_stay_quiet_and_delete_cleanly(
    scope, corpus, loops, fresh, supervisor
):
    paths = sorted((corpus / "provider-sql/examples" / scope / "postgresql").glob("*.yaml"))
    objects = [obj for path in paths for obj in yaml.safe_load_all(path.read_text()) if obj]
    assert len(objects) >= 40
    if scope == "cluster":
        head = {"apiVersion": objects[0]["apiVersion"], "kind": "Role", "spec": {"forProvider": {}}}
        objects += [head | {"metadata": {"name": name}} for name in ("master-user", "admin-role")]
    connection = credentials(fresh, "default", SUPERUSER)
    for name in ("strategy-template", "db-observe"):
        ask(fresh, "postgres", f'CREATE DATABASE "{name}"')
    ask(fresh, "strategy-template", "CREATE TABLE copied ()")

    def of(*kinds):
        return [obj for obj in objects if obj["kind"] in kinds]

    loops.create(connection, *objects)
    loops.until(is_ready, of("Role"))
    loops.until(is_ready, of("Database"))
    ask(fresh, "db1", GRANTED_ON)
    loops.until(is_ready, of("Schema", "Extension", "DefaultPrivileges"))
    loops.until(is_ready, of("Grant", "ProviderConfig"))

    for database, facts in FACTS.items():
        assert untrue(fresh, database, facts) == []
    assert scope != "cluster" or not untrue(fresh, "postgres", [NOT_INHERITED])
    written = [o["spec"].get("writeConnectionSecretToRef") for o in of("Role")]
    written = [reference["name"] for reference in written if reference]
    reader = loops.secret("default", "reader-role-secret")
    psycopg.connect(
        "postgresql://{username}:{password}@{endpoint}:{port}/example".format(**reader)
    ).close()

    # Late initialisation moves the generation on, which the pass after it reports.
    loops.run(of("Role", "Database", "Schema", "Extension", "ProviderConfig"))
    next_transaction = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text"
    before, loops.writes = ask(fresh, "postgres", next_transaction), []
    loops.run(objects)
    assert (ask(fresh, "postgres", next_transaction), loops.writes) == (before, [])
    assert all(is_ready(loops.get(obj)) for obj in objects)

    log = (supervisor.state.subfolder("logs") / f"{fresh.name}.log").read_text()
    assert "PASSWORD 'SCRAM-SHA-256$" in log
    assert not any(loops.secret("default", name)["password"] in log for name in written)

    loops.delete(of("Grant"))
    assert untrue(fresh, "db1", GRANTS_IN_DB1) == GRANTS_IN_DB1
    ask(fresh, "db1", NO_LONGER_GRANTED_ON)
    loops.delete(of("DefaultPrivileges", "Extension", "Schema", "Database", "Role"))
    loops.delete(of("ProviderConfig"))
    for name in ("db-conn", *written):  # sooner than the garbage collector, for the other scope
        loops.client.delete(SECRET, Key("default", name))

    orphans = {
        o["metadata"]["name"] for o in of("Role", "Database") if "deletionPolicy" in o["spec"]
    }
    given = {"postgres", "template0", "template1", "strategy-template", "db-observe"}
    left = """SELECT ARRAY(SELECT datname::text FROM pg_database
                           UNION SELECT rolname FROM pg_roles WHERE rolname !~ '^pg_')"""
    assert set(ask(fresh, "postgres", left)) == given | orphans


def test_our_example_needs_no_superuser_and_reads_only_its_own_secrets(
    cluster, loops, managed_postgres
):
    namespace, other = cluster.namespace(), cluster.namespace()
    text = (CHECKOUT / "examples/sql.yaml").read_text()
    objects = list(yaml.safe_load_all(text))
    for obj in objects:
        obj["metadata"]["namespace"] = namespace
        obj["spec"]["providerConfigRef"] = {"kind": "ProviderConfig", "name": "own"}
    source = {"source": "PostgreSQLConnectionSecret", "connectionSecretRef": {"name": "db-conn"}}
    config = {
        "apiVersion": objects[0]["apiVersion"],
        "kind": "ProviderConfig",
        "metadata": {"namespace": namespace, "name": "own"},
        "spec": {"credentials": source},
    }
    objects.append(config)
    role = next(obj for obj in objects if obj["kind"] == "Role")

    def sign_in(name):
        found = loops.secret(namespace, name)
        url = "postgresql://{username}@{endpoint}:{port}/orders".format(**found)
        psycopg.connect(url, password=found["password"]).close()
        return found["password"]

    def take_password_from(**reference):
        change = {"spec": {"forProvider": {"passwordSecretRef": reference}}}
        loops.client.patch(kind_of(role), Key.of(role), change)

    loops.create(
        credentials(managed_postgres, namespace, ADMIN),
        secret(namespace, "chosen", password="the first one\n"),
        secret(other, "chosen", password="somebody else's"),
        *objects,
    )
    loops.until(is_ready, objects)
    assert sign_in("orders-owner") != sign_in("orders-reports")
    assert (
        untrue(
            managed_postgres,
            "orders",
            ["NOT has_database_privilege('public', 'orders', 'CONNECT')"],
        )
        == []
    )
    assert loops.get(role)["status"]["atProvider"]["lastPasswordChange"]

    take_password_from(name="chosen", key="password")
    loops.until(is_ready, [role])
    assert sign_in("orders-owner") == "the first one"
    change = {"stringData": {"password": "the second one"}}
    loops.client.patch(SECRET, Key(namespace, "chosen"), change)
    loops.until(is_ready, [role])
    assert sign_in("orders-owner") == "the second one"

    take_password_from(namespace=other)
    loops.run([role])
    assert "out of reach" in loops.why(role)
    assert sign_in("orders-owner") == "the second one"

    def take_credentials_from(namespace):
        change = {"spec": {"credentials": {"connectionSecretRef": {"namespace": namespace}}}}
        loops.client.patch(kind_of(config), Key.of(config), change)
        loops.run(objects)

    loops.create(credentials(managed_postgres, other, ADMIN))
    take_credentials_from(other)
    assert all(f"{other}/db-conn is out of reach" in loops.why(obj) for obj in objects)
    take_credentials_from(namespace)

    loops.delete(objects)
    assert ask(managed_postgres, "postgres", "SELECT to_regrole('\"orders-owner\"')") is None
