"""A database or schema that has gone is not replaced by an empty one until a person says so."""

from types import SimpleNamespace

import pytest

from reconcilers import Key
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET
from tests.reconcilers.providers.tenants.site import claim
from tests.support.cluster import unique
from xplane_admin.sandbox.postgres import ADMIN

MISSING = "ExternalResourceMissing"


@pytest.fixture(params=["DatabaseInstance", "Database", "Schema"])
def store(request, site, one):
    """A Ready resource, and how to run a statement on its database or schema by hand."""
    name, owner, what, place = unique("store"), one.role, "DATABASE", "postgres"
    if request.param == "DatabaseInstance":
        asked = site.make(claim(one.namespace))
        resource, name = site.instance(asked), site.secret(asked)["database"]
        owner = name
    elif request.param == "Database":
        resource = one.make("Database", name, owner=owner)
    else:
        resource = one.make("Schema", name, database=one.database, role=owner)
        what, place = "SCHEMA", one.database

    def exists():
        found = site.sql("SELECT nspname FROM pg_namespace", database=place)
        return name in site.databases() or (name,) in found

    owned_by = "OWNER" if what == "DATABASE" else "AUTHORIZATION"
    return SimpleNamespace(
        resource=resource,
        exists=exists,
        drop=lambda: site.sql(f"DROP {what} {{}}", name, database=place),
        restore=lambda: site.sql(
            f"CREATE {what} {{}} {owned_by} {{}}", name, owner, database=place
        ),
    )


def test_what_was_dropped_stays_missing_until_it_is_restored_or_confirmed(site, store):
    def lose():
        store.drop()
        assert meta.RECREATE in site.failure(store.resource)
        assert (site.reason(store.resource), store.exists()) == (MISSING, False)

    lose()
    store.restore()
    site.settle(store.resource)
    lose()
    site.annotate(store.resource, {meta.RECREATE: "true"})
    site.settle(store.resource)
    assert store.exists()
    lose()
    site.delete(store.resource)


def test_a_claim_is_not_ready_on_somebody_else_s_database_of_its_name(site, one):
    asked = site.make(claim(one.namespace))
    name = site.secret(asked)["database"]
    site.sql("DROP DATABASE {}", name)
    site.sql("CREATE DATABASE {}", name)
    site.run(asked, asked)
    assert site.reason(asked) == "Unavailable"
    assert "if it was restored" in site.failure(site.instance(asked))
    site.sql("ALTER DATABASE {0} OWNER TO {0}", name)
    site.settle(site.instance(asked))
    site.settle(asked)


def test_a_wrong_endpoint_gets_no_empty_copy(site, one, managed_postgres):
    key = Key("xplane-system", "postgres-admin")
    resources = [site.instance(one.claim), one.database_resource]

    def point_at(server):
        login = {"port": str(server.port), "password": server.password(ADMIN)}
        site.client.patch(SECRET, key, {"stringData": login})

    point_at(managed_postgres)
    try:
        site.run(*resources, *resources, one.claim)
        assert [site.reason(obj) for obj in resources] == [MISSING, MISSING]
        assert not site.is_ready(one.claim)
    finally:
        point_at(site.server)
    with managed_postgres.connect() as session:
        there = {name for [name] in session.execute("SELECT datname FROM pg_database")}
    assert not there & {one.instance, one.database}
    site.settle(*resources, one.claim)
    assert site.has_data(one.claim, one.instance)
