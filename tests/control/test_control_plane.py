"""Claims to real databases, through the real dispatch, Celery workers and servers."""

import os
import signal

import psycopg
import pytest
import redis
from psycopg import sql

from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.claims.class_binding import provisioned_key
from reconcilers.managed import secrets
from reconcilers.providers.postgres import DATABASE_INSTANCE, controllers
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import SECRET, Key
from reconcilers.resource.paths import dig
from tests.support import eventually
from tests.support.cluster import unique

CLAIM, INSTANCE, CLASS = POSTGRESQL_INSTANCE.kind, DATABASE_INSTANCE.kind, controllers[0].class_kind


class Team:
    def __init__(self, cluster, root):
        self.client = cluster.client
        self.namespace = cluster.namespace()
        self.root = root

    def add(self, kind, metadata=None, name=None, **fields):
        key = Key(self.namespace if kind.namespaced else "", name or unique("db"))
        head = {"apiVersion": kind.api_version, "kind": kind.kind}
        self.client.create(kind, head | {"metadata": key._asdict() | (metadata or {})} | fields)
        return key

    def claim(self, **spec):
        name = unique("db")
        return self.add(
            CLAIM, name=name, spec={"writeConnectionSecretToRef": {"name": name}, **spec}
        )

    def instance(self):
        secret = {"namespace": "xplane-system", "name": unique("db")}
        spec = {"providerRef": {"name": "default"}, "reclaimPolicy": "Delete"}
        key = self.add(INSTANCE, spec=spec | {"writeConnectionSecretToRef": secret})
        return key, {"apiVersion": INSTANCE.api_version, "kind": INSTANCE.kind, "name": key.name}

    def phase(self, key, kind=CLAIM):
        return dig(self.client.get(kind, key), "status", "bindingPhase")

    def message(self, claim, type):
        return conditions.find(self.client.get(CLAIM, claim), type).get("message", "")

    def bound(self, claim, timeout=30):
        eventually(lambda: self.phase(claim) == "Bound", timeout)
        return Key("", self.client.get(CLAIM, claim)["spec"]["resourceRef"]["name"])

    def signs_in(self, claim):
        secret = secrets.decode(self.client.get(SECRET, claim))
        names = {"host": "endpoint", "user": "username", "dbname": "database"}
        settings = {name: secret[key] for name, key in names.items()}
        psycopg.connect(port=secret["port"], password=secret["password"], **settings).close()
        return True

    def on_server(self, prefix):
        """The names of the databases, and then of the roles, that start with `prefix`."""
        query = """
            SELECT datname::text FROM pg_database WHERE starts_with(datname, %(prefix)s)
            UNION ALL SELECT rolname FROM pg_roles WHERE starts_with(rolname, %(prefix)s)"""
        return [name for (name,) in self.root.execute(query, {"prefix": prefix})]

    def delete(self, key, kind=CLAIM):
        self.client.delete(kind, key)
        eventually(lambda: self.client.find(kind, key) is None)


@pytest.fixture
def team(stack, managed_postgres):
    with managed_postgres.connect() as root:
        yield Team(stack.cluster, root)


def test_two_claims_racing_for_one_resource_leave_one_winner_and_leak_no_secret(stack, team):
    rival = Team(stack.cluster, team.root)
    instance, reference = team.instance()
    claims = {each.claim(resourceRef=reference): each for each in (team, rival)}
    (winner,) = eventually(lambda: [claim for claim in claims if team.phase(claim) == "Bound"])
    (loser,) = claims.keys() - {winner}
    eventually(lambda: "belongs to another claim" in team.message(loser, "Synced"))
    assert team.client.find(SECRET, loser) is None

    team.delete(loser)
    assert team.phase(instance, INSTANCE) == "Bound"
    assert not meta.is_deleting(team.client.get(INSTANCE, instance))
    assert team.signs_in(winner)

    team.delete(winner)
    eventually(lambda: team.on_server(instance.name) == [])
    eventually(lambda: team.client.find(SECRET, winner) is None)


def test_a_class_created_late_is_picked_up(team):
    labels = {"for": team.namespace}
    claim = team.claim(classSelector={"matchLabels": labels})
    eventually(lambda: "has the labels" in team.message(claim, "Ready"))

    template = {
        "providerRef": {"name": "default"},
        "writeConnectionSecretsToNamespace": "xplane-system",
    }
    team.add(CLASS, {"labels": labels}, specTemplate=template)
    team.bound(claim)
    assert team.signs_in(claim)


def test_a_resource_whose_credentials_never_worked_can_be_deleted(team):
    claim = team.claim(classSelector={"matchLabels": {"tier": "legacy"}})
    eventually(lambda: "password authentication failed" in team.message(claim, "Ready"))
    instance = provisioned_key(team.client.get(CLAIM, claim))
    assert team.client.find(INSTANCE, instance)

    team.delete(claim)
    eventually(lambda: team.client.find(INSTANCE, instance) is None)


def test_lost_secrets_come_back_and_a_dropped_database_only_on_request(team):
    claim = team.claim()
    instance = team.bound(claim)
    source = secrets.key_of(team.client.get(INSTANCE, instance))
    copied = team.client.get(SECRET, claim)["data"]

    team.client.delete(SECRET, claim)
    eventually(lambda: dig(team.client.find(SECRET, claim), "data") == copied)

    team.root.execute(
        sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(instance.name))
    )
    team.client.delete(SECRET, source)
    eventually(
        lambda: (
            conditions.find(team.client.get(INSTANCE, instance), conditions.READY)["reason"]
            == conditions.EXTERNAL_MISSING.reason
        )
    )
    assert team.on_server(team.namespace) == [instance.name]  # the role alone
    team.client.patch(INSTANCE, instance, {"metadata": {"annotations": {meta.RECREATE: "true"}}})
    eventually(lambda: team.client.get(SECRET, claim)["data"] != copied)
    eventually(lambda: team.signs_in(claim), ignoring=[psycopg.OperationalError])


def test_a_worker_killed_in_mid_provisioning_ends_with_exactly_one_database(
    stack, team, managed_postgres
):
    waiting = (
        "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query ~ '^CREATE DATABASE'"
    )
    with managed_postgres.connect() as blocker, blocker.transaction():
        blocker.execute("LOCK pg_database IN SHARE MODE")
        claim = team.claim()
        eventually(lambda: team.root.execute(waiting).fetchall())
        os.kill(stack.pid("worker"), signal.SIGKILL)

    instance = team.bound(claim, timeout=60)
    assert team.on_server(team.namespace) == [instance.name] * 2
    assert team.signs_in(claim)


def test_claims_bind_after_redis_is_wiped_and_while_the_console_s_database_is_away(
    stack, team, console_postgres
):
    environment = stack.environment("worker")
    database = sql.Identifier(
        psycopg.conninfo.conninfo_to_dict(environment["DATABASE_URL"])["dbname"]
    )
    with (
        console_postgres.connect() as root,
        redis.Redis.from_url(environment["REDIS_URL"]) as queue,
    ):
        allow = sql.SQL("ALTER DATABASE {} ALLOW_CONNECTIONS {}")
        try:
            with stack.stopped("worker"):
                root.execute(allow.format(database, False))
            eventually(lambda: queue.keys(f"xplane:presence:worker:*:{stack.pid('worker')}"))
            queue.flushdb()
            claim = team.claim()
            team.bound(claim, timeout=60)
        finally:
            root.execute(allow.format(database, True))
    assert team.signs_in(claim)
    assert "Redis lost the queue" in stack.log("dispatch")


def test_no_password_reaches_a_log_or_redis(stack, team):
    claim = team.claim()
    team.bound(claim)
    admin = team.client.get(SECRET, Key("xplane-system", "postgres-admin"))
    passwords = [secrets.decode(s)["password"] for s in (team.client.get(SECRET, claim), admin)]
    with redis.Redis.from_url(stack.environment("worker")["REDIS_URL"]) as queue:
        stored = b"".join(queue.dump(key) or b"" for key in queue.scan_iter())
    seen = stored.decode("latin-1") + "".join(
        map(stack.log, ["worker", "dispatch", "mirror", "web"])
    )
    assert claim.name in seen
    assert not [password for password in passwords if password in seen]
