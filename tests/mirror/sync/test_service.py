"""Real mirror processes, on a folder of kubeconfigs that all lead to the one test cluster."""

# ruff: noqa: F811 - fixtures are imported

import io
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.mirror import rows
from tests.mirror.live import world  # noqa: F401
from tests.support import eventually
from tests.support.kubeconfigs import kubeconfig, mount
from xplane_admin.mirror.models import Cluster, Mirror
from xplane_admin.mirror.store import db
from xplane_admin.mirror.sync.service import Service
from xplane_admin.mirror.sync.sharing import Membership
from xplane_admin.mirror.sync.writer import Writer
from xplane_admin.testing.proxy import Proxy


@pytest.fixture
def launch(transactional_db, database_url, clusters_dir, tmp_path):
    processes = []

    def launch():
        settings = {"DATABASE_URL": database_url, "XPLANE_CLUSTERS_DIR": str(clusters_dir)}
        environment = os.environ | settings | {"TMPDIR": str(tmp_path)}
        command = [sys.executable, "-m", "xplane_admin", "mirror"]
        processes.append(subprocess.Popen(command, env=environment))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()


def holders():
    return {name: int(by.rpartition(":")[2]) for name, by in Mirror.objects.by_cluster().items()}


def has_error(name, text):
    return eventually(Cluster.objects.filter(name=name, error__contains=text).exists)


def sessions():
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT pid FROM pg_stat_activity
            WHERE application_name = 'xplane-admin mirror' AND datname = current_database()"""
        )
        return {pid for (pid,) in cursor.fetchall()}


def test_clusters_come_break_and_go_without_a_restart(world, cluster, launch, clusters_dir):
    bucket = world.create("Bucket", "logs")
    good = kubeconfig(cluster.kubeconfig)
    files = {"kept": good, "broken": good, "removed": good, "moved": good, "stray": "a note"}
    mount(clusters_dir, files)
    launch()
    ids = {name: world.fresh(cluster=name).id for name in ("kept", "broken", "removed", "moved")}
    has_error("stray", "does not have the shape of a kubeconfig")
    with pytest.raises(CommandError, match="a mirror is still running for stray"):
        call_command("mirror", forget="stray")

    with Proxy(cluster.port) as proxy:
        Cluster.objects.filter(name="moved").update(uid="another cluster's")
        elsewhere = cluster.kubeconfig_through(proxy)
        files = {"kept": good, "broken": good[:200], "moved": kubeconfig(elsewhere)}
        expired = kubeconfig(cluster.kubeconfig, user={"token": "expired"})
        mount(clusters_dir, files | {"added": expired})
        has_error("added", "rejected the token")
        has_error("broken", f"cannot use kubeconfig {clusters_dir / 'broken'}")
        has_error("removed", "no running mirror has its kubeconfig")
        has_error("moved", "is now at")
        eventually(lambda: not Cluster.objects.filter(name="stray").exists())
        assert {row.cluster_id: row.stale for name in ids for row in world.rows(name)} == {
            name: name != "kept" for name in ids
        }
        eventually(lambda: "removed" not in holders())
        call_command("mirror", forget="removed", stdout=io.StringIO())

        world.report(bucket, rows.CREATING)
        confirmed = kubeconfig(elsewhere, confirmServer=proxy.url(cluster.url))
        mount(clusters_dir, {"kept": good, "broken": good, "moved": confirmed, "added": good})
        for name in ("kept", "broken", "moved"):
            assert world.fresh(cluster=name, health="progressing").id == ids[name]
        world.fresh(cluster="added")
        assert not Cluster.objects.filter(name="removed").exists()


def test_mirrors_share_the_clusters_and_take_over(world, cluster, launch, clusters_dir):
    bucket = world.create("Bucket", "logs")
    files = dict.fromkeys("abcd", kubeconfig(cluster.kubeconfig))
    mount(clusters_dir, files)
    first = launch()
    eventually(lambda: holders() == dict.fromkeys("abcd", first.pid))
    before = sessions()

    mount(clusters_dir, {})
    seen = Mirror.objects.get().seen_at
    eventually(lambda: (Mirror.objects.get().seen_at - seen).total_seconds() > 1.2)
    mount(clusters_dir, files)
    second = launch()
    eventually(lambda: Counter(holders().values()) == {first.pid: 2, second.pid: 2})
    # One for each mirror and each cluster. The briefly empty folder cost the first none of its own.
    eventually(lambda: len(sessions()) == 6)
    assert len(sessions() & before) == 3

    first.send_signal(signal.SIGKILL)
    world.report(bucket, rows.CREATING)
    eventually(lambda: holders() == dict.fromkeys("abcd", second.pid))
    for name in "abcd":
        world.fresh(cluster=name, health="progressing")


def test_a_file_that_went_while_no_mirror_ran_is_explained(transactional_db):
    for name in ("gone", "kept", "held"):
        Cluster.objects.create(name=name, server="https://127.0.0.1:1", error="stopped")
    Cluster.objects.create(name="stray", error="it is empty")
    with closing(db.connect()) as own, closing(db.connect()) as other:
        db.try_lock(other, "held")
        Membership(own, ()).renew(["kept"], [], [])
    errors = dict(Cluster.objects.values_list("name", "error"))
    assert errors.pop("gone").endswith("`xplane-admin mirror --forget gone`")
    assert errors == {"kept": "stopped", "held": "stopped"}


def test_a_cluster_with_no_connection_left_for_it_says_so(
    transactional_db, clusters_dir, monkeypatch
):
    def refuse():
        raise psycopg.OperationalError("sorry, too many clients already")

    mount(clusters_dir, {"last": kubeconfig()})
    service = Service(lambda one: Writer(one.name, one.client, retention=timedelta(1)))
    explained = Cluster.objects.filter(name="last", error__contains="max_connections")
    with closing(db.connect()) as own:
        monkeypatch.setattr(db, "connect", refuse)
        membership = Membership(own, ())
        try:
            eventually(lambda: service._step(membership) or explained.exists())
        finally:
            service._stop_all()
