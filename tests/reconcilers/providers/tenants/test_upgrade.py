"""Resources, marks and statuses as the first release left them."""

import psycopg
import pytest

from reconcilers.managed.reconciler import FINALIZER
from reconcilers.resource import conditions, meta
from tests.reconcilers.providers.tenants.site import LOGIN, claim, manifest
from tests.support.cluster import unique

ROLE = {"privilegesAsClauses": ["LOGIN"], "configurationParameters": []}
DATABASE = {
    "encoding": "UTF8",
    "lcCollate": "C",
    "lcCType": "C",
    "tablespace": "pg_default",
    "allowConnections": True,
    "connectionLimit": -1,
    "isTemplate": False,
}


@pytest.fixture
def admin(site):
    with psycopg.connect(site.server.admin_url, autocommit=True) as session:
        yield session


@pytest.fixture
def unmarked(site, admin):
    """A role and its database, of one name."""
    name = unique("old")
    admin.execute(f'CREATE ROLE "{name}" LOGIN; GRANT "{name}" TO CURRENT_USER')
    admin.execute(f'CREATE DATABASE "{name}" OWNER "{name}"')
    site.sql("SET ROLE {}; CREATE TABLE notes AS SELECT 'precious' AS note", name, database=name)
    return name


def left(site, obj, at_provider):
    obj["metadata"]["finalizers"] = [FINALIZER]
    status = {"atProvider": at_provider, "observedGeneration": 1}
    for condition in (conditions.AVAILABLE, conditions.RECONCILE_SUCCESS):
        conditions.put(status, condition, 1)
    site.client.update_status(site.kind(obj), site.get(site.add(obj)) | {"status": status})
    return obj


def membership(site, admin, namespace, role, group):
    admin.execute(f'GRANT "{group}" TO "{role}"')
    on = {"role": role, "objectType": "role", "name": group}
    granted = [{"on": on, "privileges": ["MEMBER"], "withOption": False}]
    return left(site, manifest(namespace, "Grant", role=role, memberOf=group), {"granted": granted})


@pytest.mark.parametrize("origin", ["made", "adopted"])
@pytest.mark.parametrize("scope", ["namespaced", "cluster"])
def test_a_role_and_a_database_stay_managed(site, one, admin, unmarked, scope, origin):
    namespace = one.namespace if scope == "namespaced" else ""
    role = left(site, manifest(namespace, "Role", unmarked, privileges=LOGIN), ROLE)
    database = manifest(namespace, "Database", unmarked, owner=unmarked, connectionLimit=7)
    left(site, database, DATABASE | {"owner": unmarked})
    for obj in (role, database) if origin == "made" else ():
        mark = f"xplane-admin/sql:{namespace}/{obj['metadata']['name']}"
        admin.execute(f"COMMENT ON {obj['kind']} \"{unmarked}\" IS '{mark}'")

    site.settle(database, role)
    assert site.has_data(role, unmarked)
    assert (unmarked, 7) in site.sql("SELECT datname, datconnlimit FROM pg_database")
    site.delete(site.make(manifest(namespace, "Schema", database=unmarked, role=unmarked)))
    site.delete(database, role)
    assert unmarked not in site.roles() | site.databases()


def test_what_was_managed_in_an_unmarked_database_stays_so_but_cannot_grow(
    site, one, admin, unmarked
):
    site.sql("SET ROLE {}; CREATE SCHEMA ours", unmarked, database=unmarked)
    site.sql("SET ROLE {}; CREATE EXTENSION ltree", "xplane_provider", database=unmarked)
    place = {"database": unmarked}
    schema = left(
        site, manifest(one.namespace, "Schema", "ours", **place), place | {"role": unmarked}
    )
    ltree = place | {"extension": "ltree"}
    seen = ltree | {"version": "1.3", "schema": "public"}
    extension = left(site, manifest(one.namespace, "Extension", **ltree), seen)
    grant = membership(site, admin, one.namespace, one.role, unmarked)
    for _ in range(2):
        site.settle(schema, extension, grant)
    admin.execute(f'REVOKE "{unmarked}" FROM "{one.role}"')
    site.run(grant)
    assert site.has_data(one.role_resource, unmarked)

    site.patch(grant, spec={"forProvider": {"withOption": "ADMIN"}})
    site.annotate(schema, {meta.EXTERNAL_NAME: "public"})
    assert all("does not belong" in site.failure(obj) for obj in (grant, schema))
    site.annotate(schema, {meta.EXTERNAL_NAME: "ours"})
    site.delete(grant, schema, extension)
    gone = "SELECT to_regnamespace('ours'), to_regtype('ltree')"
    assert site.sql(gone, database=unmarked) == [(None, None)]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        site.has_data(one.role_resource, unmarked)


def test_observing_does_not_count_as_having_adopted(site, one, unmarked):
    watcher = manifest(
        one.namespace, "Database", unmarked, spec={"managementPolicies": ["Observe"]}
    )
    site.failure(left(site, watcher, DATABASE | {"owner": unmarked}))
    site.patch(watcher, spec={"managementPolicies": ["*"]})
    site.failure(watcher)
    site.delete(watcher)
    assert unmarked in site.databases()


def test_a_claim_s_database_goes_to_its_namespace_and_is_safe_meanwhile(site, one, two, admin):
    ours = site.make(claim(one.namespace))
    instance, name = site.get(site.instance(ours)), site.secret(ours)["database"]
    site.fill(ours, name)
    admin.execute(f"COMMENT ON ROLE \"{name}\" IS 'xplane-admin:{instance['metadata']['uid']}'")
    friend = membership(site, admin, one.namespace, one.role, name)

    def trespassers():
        schema = manifest(two.namespace, "Schema", "public", database=name, dropBehavior="CASCADE")
        return [
            left(site, schema, {"database": name, "role": "pg_database_owner"}),
            left(site, manifest(two.namespace, "Database", name), DATABASE | {"owner": name}),
        ]

    site.delete(*trespassers())
    assert "not marked with its namespace yet" in site.failure(friend)
    site.settle(instance, friend)
    late = trespassers()
    assert all("does not belong" in site.failure(obj) for obj in late)
    site.delete(*late, friend)
    assert site.has_data(ours, name)
