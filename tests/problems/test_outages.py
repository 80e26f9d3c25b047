"""A stale cluster and a stopped process as problems, and the evaluator's own outages."""

import io
from contextlib import closing

import orjson
import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from redis import Redis

from tests.access import teams
from tests.problems import clock
from tests.problems.scene import ADMIN, Scene, only
from tests.support import eventually
from xplane_admin.access import controllers, visibility
from xplane_admin.mirror.models import Cluster, ResourceKind
from xplane_admin.mirror.store import db as writer
from xplane_admin.problems import evaluator, loop, queries
from xplane_admin.problems.models import Evaluation, Occurrence


def codes():
    return sorted(one.code for one in queries.unresolved(ADMIN) if one.is_outage)


@pytest.fixture
def report(redis_url, monkeypatch):
    """Sets which processes have a heartbeat."""
    # A stall of this test must not read as an outage of Redis.
    monkeypatch.setattr(controllers, "REDIS_TIMEOUT", 30)
    monkeypatch.setattr(controllers, "_connection", controllers._RedisConnection)
    status = orjson.dumps({"serves": ["buckets"], "cluster": "test", "leading": True})

    def report(*roles):
        redis.flushdb()
        for role in roles:
            redis.set(f"xplane:presence:{role}:host:1", status)
            redis.sadd("xplane:presence", f"xplane:presence:{role}:host:1")

    with Redis.from_url(redis_url) as redis:
        yield report


def test_a_stale_cluster_is_a_problem_whose_error_a_team_cannot_read(db):
    scene = Scene()
    scene.fail(teams.OURS, "a")
    scene.mend("a")
    team = teams.member("ann")
    Cluster.objects.update(error=f"cannot list {teams.THEIRS}")
    clock.evaluate_for(48)
    whole, share = only(queries.unresolved(ADMIN)), only(queries.unresolved(team))
    assert (whole.code, whole.clusters, whole.state) == ("cluster_stale", ["test"], "open")
    assert teams.THEIRS in whole.example
    assert visibility.WITHHELD in share.example
    assert teams.CANARY not in repr(share)

    Cluster.objects.update(error="")
    clock.evaluate_for(31)
    assert only(queries.resolved(team)).uid == share.uid


def test_a_restart_raises_nothing(db):
    Scene()
    Cluster.objects.update(error="the mirror has stopped")
    evaluator.evaluate()
    clock.advance(hours=8)
    clock.evaluate_for(16)
    assert not Occurrence.objects.exists()


def test_stopped_processes_are_problems_where_their_work_is_on(db, settings, report):
    Scene()
    ResourceKind.objects.update(ours=True)
    report()
    clock.evaluate_for(48)
    assert codes() == []

    settings.XPLANE_ALLOW_ACTIONS = True
    clock.evaluate_for(48)
    assert codes() == ["worker_stopped"]

    settings.XPLANE_CONTROLLERS = ["buckets"]
    clock.evaluate_for(48)
    assert codes() == ["dispatcher_stopped", "worker_stopped"]

    report("worker")
    evaluator.evaluate()
    assert codes() == ["dispatcher_stopped"]

    url, settings.REDIS_URL = settings.REDIS_URL, "unix:///nonexistent"
    clock.evaluate_for(48)
    assert codes() == ["dispatcher_stopped", "redis_down"]

    settings.REDIS_URL = url
    report("worker", "dispatch")
    clock.evaluate_for(31)
    assert (codes(), len(queries.resolved(ADMIN))) == ([], 3)


def test_the_problems_of_a_removed_cluster_end_once_it_is_forgotten(db):
    Scene("old").fail("shop", "a")
    evaluator.evaluate()
    Cluster.objects.update(heartbeat_at=None)
    clock.evaluate_for(48)
    assert len(queries.unresolved(ADMIN)) == 2

    with closing(writer.connect()) as mirror:
        assert writer.try_lock(mirror, "old")
        with pytest.raises(CommandError, match="a mirror is still running for old"):
            call_command("mirror", forget="old")
        mirror.execute("SELECT pg_advisory_unlock_all()")
    with pytest.raises(CommandError, match=r"there is no cluster odl \(these are: old\)"):
        call_command("mirror", forget="odl")
    call_command("mirror", forget="old", stdout=io.StringIO())
    clock.evaluate_for(31)
    assert (queries.unresolved(ADMIN), len(queries.resolved(ADMIN))) == ([], 2)


def test_the_processes_of_one_role_share_the_runs(transactional_db, monkeypatch):
    def ran_at(role):
        assert loop.step(role) is None
        return Evaluation.objects.get(role=role).ran_at

    monkeypatch.setattr(loop, "EVERY", 600)
    first = ran_at(evaluator.WEB)
    assert ran_at(evaluator.WEB) == first
    assert (second := ran_at(evaluator.WORKER)) > first
    clock.advance(seconds=600)
    assert ran_at(evaluator.WORKER) > second


def test_the_evaluator_leaves_a_held_lock_alone_and_survives_a_lost_connection(database_url):
    with psycopg.connect(database_url, autocommit=True) as other:
        other.execute("SELECT pg_advisory_lock(hashtextextended('xplane-admin problems', 0))")
        assert not evaluator.tick(evaluator.WORKER)
        other.execute("SELECT pg_advisory_unlock_all()")
        other.execute(
            "SELECT pg_terminate_backend(%s, 30000)", [connection.connection.info.backend_pid]
        )
    failure = loop.step(evaluator.WORKER)
    assert failure
    assert loop.step(evaluator.WORKER, failure) is None
    assert Evaluation.objects.get().role == "worker"


def test_a_worker_evaluates_on_a_real_installation(stack):
    with psycopg.connect(stack.environment("web")["DATABASE_URL"], autocommit=True) as database:
        [(now,)] = database.execute("SELECT now()")
        ran = "SELECT FROM problems_evaluation WHERE role = 'worker' AND ran_at > %s"
        eventually(lambda: database.execute(ran, [now]).rowcount, 60)
    assert "cannot evaluate problems" not in stack.log("worker") + stack.log("web")
