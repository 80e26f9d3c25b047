"""The backup commands of the docs, from a console in use to a new database and new processes."""

import io
import os
import re
import sysconfig
from collections import Counter
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest
from django.core.management import call_command
from psycopg import sql

from reconcilers.kube.client import Client
from reconcilers.resource.keys import CRD, Key
from tests.mirror import rows
from tests.mirror.live import World, stop
from tests.support import eventually, wheel
from tests.support.api import Api
from tests.support.launch import run
from xplane_admin.access.models import User
from xplane_admin.mirror.sync.writer import Writer
from xplane_admin.sandbox import ports
from xplane_admin.sandbox.cluster import CONTEXT
from xplane_admin.sandbox.console import Console
from xplane_admin.testing.cluster import unique

PAGE = (wheel.CHECKOUT / "docs/admin/operations.md").read_text()
BACK_UP, RESTORE = re.findall(r"^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


@pytest.fixture
def world(cluster):
    world = World(cluster)
    crd = world.install("Bucket", categories=["managed"], namespaced=True)
    yield world
    cluster.client.delete(CRD, Key.of(crd))


@pytest.fixture
def mirror(cluster, transactional_db):
    with closing(Client.connect(str(cluster.kubeconfig))) as client:
        writer = Writer(CONTEXT, client, retention=timedelta(days=1))
        writer.start()
        yield writer
        stop(writer)


@pytest.fixture
def restored(supervisor, console_postgres, cluster, redis_url):
    """A console whose database is empty, and belongs to another user, who is no superuser."""
    settings = {
        "DATABASE_URL": console_postgres.ensure_database(unique("restored")),
        "REDIS_URL": redis_url,
        "KUBECONFIG": str(cluster.kubeconfig),
    }
    return Console(supervisor, ports.pick(), settings)


def command(*arguments):
    call_command(*arguments, stdout=(printed := io.StringIO()), stderr=io.StringIO())
    return printed.getvalue().strip()


def tables(url):
    with psycopg.connect(url) as session:
        names = session.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        everything = sql.SQL("SELECT t::text FROM {} t")
        return {
            name: Counter(session.execute(everything.format(sql.Identifier(name))))
            for (name,) in names.fetchall()
        }


def test_a_backup_comes_back_whole_and_the_mirror_catches_up(
    world, mirror, restored, database_url, console_postgres, supervisor, client, tmp_path
):
    def follow(commands, url):
        folders = console_postgres.psql.parent, sysconfig.get_path("scripts"), os.environ["PATH"]
        variables = {"DATABASE_URL": url, "PATH": os.pathsep.join(map(str, folders))}
        run("bash", "-ec", commands, cwd=tmp_path, env=restored.environment | variables)

    def bucket(name, namespace):
        obj = rows.make("Bucket", name, namespace, rows.READY, group=world.group)
        return world.client.create(world.kinds["Bucket"], obj)

    ours, theirs = world.cluster.namespace(), world.cluster.namespace()
    _, breaks, goes = (bucket(name, ours) for name in ("stays", "breaks", "goes"))
    bucket("hidden", theirs)
    eventually(lambda: world.rows(CONTEXT, stale=False).count() == 4)
    world.report(goes, rows.failing("before the backup"))
    world.fresh(cluster=CONTEXT, health="failing")
    command("access", "add-user", "dev")
    command("access", "add-group", "shop")
    command("access", "join", "dev", "shop")
    command("access", "grant", "viewer", "--group", "shop", "--namespace", ours)
    token = command("token", "create", "dev")
    client.force_login(User.objects.get(username="dev"))
    stop(mirror)  # only so that the tables hold still to be compared

    follow(BACK_UP, database_url)
    world.report(breaks, rows.failing("since the backup"))
    world.delete(goes)
    bucket("comes", ours)
    follow(RESTORE, restored.settings["DATABASE_URL"])

    before, after = tables(database_url), tables(restored.settings["DATABASE_URL"])
    kept = ("access_user", "access_grant", "access_token", "audit_record", "mirror_change")
    assert all(before[name] for name in (*kept, "mirror_conditionchange", "django_session"))
    assert after == before | {"django_session": Counter()}
    assert (tmp_path / "xplane-admin.dump").stat().st_mode & 0o077 == 0

    api = Api(restored.url, token)

    def health():
        found = api.get("resources/", group=world.group)["results"]
        return {row["name"]: row["health"] for row in found if not row["stale"]}

    restored.start("web", "mirror")
    try:
        supervisor.wait_until(lambda: restored.rest.answers("/readyz"), "web")
        now = {"stays": "healthy", "breaks": "failing", "comes": "healthy"}
        eventually(lambda: health() == now, 90)
        entries = api.get("timeline/", namespace=ours, page_size=100)["results"]
    finally:
        supervisor.stop("web", "mirror")

    marks = Counter((e["name"], e["type"]) for e in entries if e["type"] in ("created", "deleted"))
    created = [(name, "created") for name in ("stays", "breaks", "goes", "comes")]
    assert marks == Counter([*created, ("goes", "deleted")])
    synced = Counter((e["name"], e["message"]) for e in entries if e["condition"] == "Synced")
    assert synced == Counter(
        [(name, "") for name, _ in created]
        + [("goes", "before the backup"), ("breaks", "since the backup")]
    )
