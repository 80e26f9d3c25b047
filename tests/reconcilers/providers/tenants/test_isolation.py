"""A namespace acts on its own roles and databases, and on those that its config shares."""

import psycopg
import pytest
import yaml

from reconcilers.resource import meta
from tests.reconcilers.providers.tenants.site import ADOPT, LOGIN, NAMESPACED, manifest
from tests.support.cluster import unique
from tests.support.wheel import CHECKOUT
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN

OBSERVE = {"managementPolicies": ["Observe"]}
READ = {"privileges": ["SELECT"], "schema": "public", "tables": ["notes"]}
FUTURE = {"privileges": ["SELECT"], "schema": "public", "objectType": "table"}


def trespasses(team, role, database):
    """Every field that can name another team's role or database."""
    return [
        team.add("Database", database),
        team.add("Database", database, annotations=ADOPT),
        team.add("Database", database, spec=OBSERVE),
        team.add("Database", template=database),
        team.add("Database", owner=role),
        team.add("Role", role, annotations=ADOPT),
        team.add("Role", role, spec=OBSERVE),
        team.add("Role", configurationParameters=[{"name": "role", "value": role}]),
        team.add("Schema", "public", database=database, dropBehavior="CASCADE"),
        team.add("Schema", database=database),
        team.add("Schema", database=team.database, role=role),
        team.add("Extension", database=database, extension="ltree"),
        team.add("Grant", role=team.role, memberOf=role),
        team.add("Grant", role=role, memberOf=team.role),
        team.add("Grant", role=team.role, database=database, **READ),
        team.add("Grant", role=role, database=team.database, **READ),
        team.add("Grant", role="public", database=database, privileges=["CONNECT"]),
        team.add("DefaultPrivileges", role=team.role, targetRole=role, database=database, **FUTURE),
        team.add(
            "DefaultPrivileges", role=team.role, targetRole=role, database=team.database, **FUTURE
        ),
    ]


@pytest.fixture
def by_hand(site):
    """A role and its database, of one name, that the provider's user could act on."""
    name = unique("by-hand")
    with psycopg.connect(site.server.admin_url, autocommit=True) as session:
        session.execute(f"CREATE ROLE \"{name}\" LOGIN PASSWORD 'chosen'")
        session.execute(f'GRANT "{name}" TO CURRENT_USER')
        session.execute(f'CREATE DATABASE "{name}" OWNER "{name}"')
        session.execute(f"COMMENT ON DATABASE \"{name}\" IS 'Ask the payroll team'")
    site.sql("SET ROLE {}; CREATE TABLE notes AS SELECT 'precious' AS note", name, database=name)
    return name


@pytest.mark.parametrize("maker", ["postgres", "sql", "a person"])
def test_what_a_namespace_did_not_make_is_refused_and_survives_the_deletion(
    site, one, two, by_hand, maker
):
    role, database = {
        "postgres": (one.instance, one.instance),
        "sql": (one.role, one.database),
        "a person": (by_hand, by_hand),
    }[maker]
    before = site.facts([role], [database])
    tried = trespasses(two, role, database)
    for obj in tried:
        assert f"does not belong to namespace {two.namespace}" in site.failure(obj), obj
    site.delete(*tried)
    assert site.facts([role], [database]) == before


def test_a_namespace_uses_its_own_claim_s_database(site, one):
    reader = one.make("Role", name := unique("reader"), privileges=LOGIN)
    grants = [
        one.make("Grant", role=name, database=one.instance, privileges=["CONNECT"]),
        one.make("Grant", role=name, database=one.instance, **READ),
    ]
    site.run(one.claim)
    assert site.has_data(reader, one.instance)
    rival = one.add("Database", one.instance)
    assert "made for another resource" in site.failure(rival)
    site.delete(rival, *grants, reader)
    assert site.has_data(one.claim, one.instance)


def test_the_example_in_a_second_namespace_takes_nothing_from_the_first(site, one, two):
    def example(team):
        text = (CHECKOUT / "examples/sql.yaml").read_text()
        for obj in yaml.safe_load_all(text):
            yield site.add(obj | {"metadata": obj["metadata"] | {"namespace": team.namespace}})

    site.settle(*(first := list(example(one))))
    second = list(example(two))
    assert all(site.failure(obj) for obj in second)
    site.delete(*second)
    with site.signed_in(first[1], "orders") as session:
        assert session.execute("SELECT current_user").fetchone() == ("orders-reports",)


def test_a_reference_to_a_refused_resource_does_not_resolve(site, one, by_hand):
    role = site.add(manifest("", "Role", by_hand))
    grant = manifest("", "Grant", role=one.role, memberOfRef={"name": role["metadata"]["name"]})
    site.failure(role)
    assert "cannot resolve references" in site.failure(site.add(grant))
    site.delete(grant, role)


@pytest.mark.parametrize("kind", ["Role", "Database"])
def test_an_existing_object_is_taken_over_only_on_request(site, by_hand, kind):
    before = site.facts([by_hand], [by_hand])
    watcher = site.make(manifest("", kind, by_hand, spec=OBSERVE))
    site.patch(watcher, spec={"managementPolicies": ["*"]})
    pending = {meta.CREATE_PENDING: meta.timestamp()}
    pretender = site.add(manifest("", kind, by_hand, annotations=pending))
    for obj in (watcher, pretender):
        assert meta.ADOPT in site.failure(obj)
        assert site.reason(obj) == "Refused"
    site.delete(watcher, pretender)
    assert site.facts([by_hand], [by_hand]) == before

    heir = site.make(manifest("", kind, by_hand, annotations=ADOPT))
    site.annotate(heir, {meta.ADOPT: None})
    site.settle(heir)
    if kind == "Role":
        assert site.has_data(heir, by_hand)
    else:
        assert any("Ask the payroll team" in fact[-1] for fact in site.facts([], [by_hand]))
        site.delete(heir)
        assert by_hand not in site.databases()


def test_an_orphan_can_be_adopted_in_its_namespace_once_its_resource_has_gone(site, one):
    keeps = {"managementPolicies": ["Observe", "Create", "Update"]}
    first = one.make("Role", name := unique("orphan"), spec=keeps)
    second = one.add("Role", name, annotations=ADOPT)
    assert "made for another resource" in site.failure(second)
    site.delete(first)
    site.settle(second)
    site.delete(second)
    assert name not in site.roles()


def test_a_changed_external_name_takes_over_nothing(site, by_hand):
    database = site.make(manifest("", "Database", name := unique("first"), owner=by_hand))
    site.annotate(database, {meta.EXTERNAL_NAME: by_hand})
    assert "was not made for this resource" in site.failure(database)
    site.annotate(database, {meta.EXTERNAL_NAME: name})
    site.settle(database)
    site.delete(database)
    assert site.databases() & {name, by_hand} == {by_hand}


def test_an_owner_s_comment_neither_plants_a_database_on_another_team_nor_loses_it(site, one, two):
    bait = two.make("Database", name := unique("bait"), owner=two.role)
    victim = manifest(one.namespace, "Database", name, owner=one.role)
    mark = f"xplane-admin/sql:{one.namespace}/{victim['metadata']['name']}"
    with site.signed_in(two.role_resource, name) as session:
        session.execute(f"COMMENT ON DATABASE \"{name}\" IS '{mark}'")
        tried = [site.add(victim), one.add("Schema", database=name, role=one.role)]
        assert all("does not belong" in site.failure(obj) for obj in tried)
        site.delete(*tried)
        session.execute(f"COMMENT ON DATABASE \"{name}\" IS 'Our own notes'")
    site.settle(bait)
    site.delete(bait)
    assert name not in site.databases()


def test_what_was_seen_through_a_namespace_s_own_config_proves_nothing(site, one, two, by_hand):
    admin = {"username": ADMIN, "password": site.server.password(ADMIN)}
    login = admin | {"endpoint": HOST, "port": str(site.server.port)}
    metadata = {"namespace": two.namespace, "name": "own"}
    site.add({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": login})
    source = {"source": "PostgreSQLConnectionSecret", "connectionSecretRef": {"name": "own"}}
    head = {"apiVersion": NAMESPACED, "kind": "ProviderConfig", "metadata": metadata}
    site.add(head | {"spec": {"credentials": source}})
    own = {"providerConfigRef": {"kind": "ProviderConfig", "name": "own"}}

    other_teams = two.add("Schema", "public", database=one.database, spec=own)
    assert "does not belong" in site.failure(other_teams)
    schema = two.make("Schema", "public", database=by_hand, dropBehavior="CASCADE", spec=own)
    default = {"kind": "ClusterProviderConfig", "name": "default"}
    site.patch(schema, spec={"providerConfigRef": default})
    assert "does not belong" in site.failure(schema)
    site.delete(schema, other_teams)
    assert site.sql("TABLE notes", database=by_hand) == [("precious",)]


def test_a_superuser_s_config_lends_a_namespace_none_of_its_powers(site, two):
    root = {"spec": site.config("superuser")}
    mine = {"role": two.role, "database": two.database, **root}
    catalogs = {"schema": "pg_catalog", "privileges": ["ALL"], **mine}
    preload = [{"name": "session_preload_libraries", "value": "auto_explain"}]
    powers = ("superUser", "createRole", "replication", "bypassRls")
    tried = [
        *(two.add("Role", privileges={power: True}, **root) for power in powers),
        two.add("Role", configurationParameters=preload, **root),
        two.add("Grant", role=two.role, memberOf="pg_read_all_data", **root),
        two.add("Grant", role=two.role, memberOf=ADMIN, **root),
        two.add("Grant", tables=["pg_authid"], **catalogs),
        two.add("Grant", routines=[{"name": "pg_read_file", "args": ["text"]}], **catalogs),
        two.add("Schema", "pg_catalog", **mine),
        two.add("Schema", **root),
        two.add("Extension", extension="dblink", database=two.database, **root),
    ]
    before, roles = two.facts(), site.roles()
    for obj in tried:
        assert any(words in site.failure(obj) for words in ("spec.shared", "server's own")), obj
    assert (two.facts(), site.roles()) == (before, roles)
    site.delete(*tried)
    usual = [{"name": "work_mem", "value": "8MB"}, {"name": "app.team", "value": "two"}]
    site.delete(
        two.make("Role", privileges={"createDb": True}, configurationParameters=usual, **root),
        two.make("Extension", extension="ltree", database=two.database, **root),
    )


def test_a_config_shares_what_it_lists_with_whom_it_lists(site, one, two, by_hand):
    entry = {"namespaces": [two.namespace], "roles": [by_hand], "privileges": ["createRole"]}
    spec = site.config(shared=[entry])
    granted = two.make("Grant", role=two.role, memberOf=by_hand, spec=spec)
    assert site.has_data(two.role_resource, by_hand)
    refused = [
        one.add("Grant", role=one.role, memberOf=by_hand, spec=spec),
        two.add("Schema", database=by_hand, spec=spec),
        two.add("Role", by_hand, spec=spec),
    ]
    assert all(site.failure(obj) for obj in refused)
    site.delete(granted, *refused, two.make("Role", privileges={"createRole": True}, spec=spec))
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        site.has_data(two.role_resource, by_hand)


def test_an_instance_adopts_a_role_and_its_database_on_request(site, by_hand):
    secret = {"namespace": "xplane-system", "name": by_hand}
    instance = {
        "apiVersion": "postgres.xplane-admin.dev/v1alpha1",
        "kind": "DatabaseInstance",
        "metadata": {"name": by_hand},
        "spec": {"providerRef": {"name": "default"}, "writeConnectionSecretToRef": secret},
    }
    assert meta.ADOPT in site.failure(site.add(instance))
    site.annotate(instance, ADOPT)
    site.settle(instance)
    site.annotate(instance, {meta.ADOPT: None})
    site.settle(instance)
    assert site.has_data(instance, by_hand)
