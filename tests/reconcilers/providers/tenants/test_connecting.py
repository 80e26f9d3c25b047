"""A namespace's new Database lets that namespace's roles connect, and no other's."""

import psycopg
import pytest

from reconcilers.providers.postgres.server import Server, ServerError
from tests.reconcilers.providers.tenants.site import LOGIN, claim, manifest
from tests.support.cluster import unique


def connects(site, obj, database):
    try:
        with site.signed_in(obj, database):
            return True
    except psycopg.OperationalError as error:
        if "permission denied for database" not in str(error):
            raise
        return False


@pytest.fixture
def name():
    return unique("closed")


def test_another_namespace_cannot_call_a_function_that_reads_the_rows(site, one, two, name):
    database = one.make("Database", name, owner=one.role)
    site.fill(one.role_resource, name)
    with site.signed_in(one.role_resource, name) as session:
        session.execute(
            "CREATE FUNCTION peek() RETURNS text SECURITY DEFINER RETURN (SELECT note FROM notes)"
        )
    for stranger in (two.role_resource, two.claim):
        with (
            pytest.raises(psycopg.OperationalError, match="permission denied for database"),
            site.signed_in(stranger, name) as session,
        ):
            session.execute("SELECT peek()")

    opening = one.make("Grant", role="public", database=name, privileges=["CONNECT"])
    site.settle(database)
    assert connects(site, two.role_resource, name)
    site.delete(opening, database)


def test_its_own_roles_connect_without_a_grant_until_one_shuts_public_out(site, one, name):
    before = site.roles()
    database = one.make("Database", name)
    later = [
        one.make("Role", privileges=LOGIN | {"inherit": False}),
        site.make(claim(one.namespace)),
    ]
    for obj in (one.role_resource, one.claim, *later):
        with site.signed_in(obj, name) as session:
            session.execute("CREATE TEMPORARY TABLE scratch ()")

    only = {"privileges": ["CONNECT"], "revokePublicOnDb": True}
    grant = one.make("Grant", role=one.role, database=name, **only)
    site.settle(database)
    assert connects(site, one.role_resource, name)
    assert not any(connects(site, obj, name) for obj in later)
    instance = site.instance(later[1])
    site.delete(grant, database, *later)
    site.until(lambda obj: site.get(obj) is None, instance)
    assert site.roles() == before


def test_a_restored_database_is_closed_again_and_a_lost_one_leaves_no_role(site, one, two, name):
    before = site.roles()
    database = one.make("Database", name, owner=one.role)
    site.sql("DROP DATABASE {}", name)
    site.sql("CREATE DATABASE {} OWNER {}", name, one.role)
    site.run(database)
    assert connects(site, one.claim, name)
    assert not connects(site, two.claim, name)
    site.sql("DROP DATABASE {}", name)
    site.delete(database)
    assert site.roles() == before


def test_an_interrupted_create_lets_nobody_in_until_it_is_finished(
    site, one, two, name, monkeypatch
):
    def cut_off(server):
        raise ServerError("the connection was lost")

    database = one.add("Database", name, owner=one.role)
    with monkeypatch.context() as patch:
        patch.setattr(Server, "transaction", cut_off)
        assert "was lost" in site.failure(database)
    assert site.reason(database) == "Creating"
    with pytest.raises(psycopg.OperationalError, match="not currently accepting"):
        connects(site, two.claim, name)
    site.settle(database)
    assert (connects(site, one.claim, name), connects(site, two.claim, name)) == (True, False)
    site.delete(database)


def test_a_role_that_changes_namespace_changes_databases(site, one, two):
    role = manifest("", "Role", privileges=LOGIN)
    site.add(role)
    for ours, theirs in ((one, two), (two, one)):
        site.patch(role, metadata={"labels": {"crossplane.io/claim-namespace": ours.namespace}})
        site.settle(role, theirs.database_resource)
        assert connects(site, role, ours.database)
        assert not connects(site, role, theirs.database)
    site.delete(role)


def test_a_cluster_scoped_database_is_as_open_as_postgresql_makes_it(site, two, name):
    database = site.make(manifest("", "Database", name))
    assert connects(site, two.role_resource, name)
    site.delete(database)
