"""`xplane-admin web` as a real process."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import psutil
import psycopg
import pytest
import requests

from tests.support import eventually
from xplane_admin.access import credentials
from xplane_admin.access.models import Installation
from xplane_admin.testing.proxy import Proxy

COMMAND = [sys.executable, "-m", "xplane_admin", "web", "--port"]


class Web:
    def __init__(self, log, **variables):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self.log = f"http://127.0.0.1:{self.port}", log
        self.environment = os.environ | {"XPLANE_SECRET_KEY": ""} | variables
        with log.open("a") as out:
            self.process = subprocess.Popen(
                [*COMMAND, str(self.port)], env=self.environment, stdout=out, stderr=out
            )

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=30, allow_redirects=False, **options)

    def ready(self):
        eventually(lambda: self.get("/readyz").ok, 60, ignoring=[requests.ConnectionError])
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(20)


@pytest.fixture
def start(database_url, tmp_path):
    with ExitStack() as cleanup:

        def start(**variables):
            web = Web(tmp_path / "web.log", **{"DATABASE_URL": database_url} | variables)
            cleanup.callback(web.stop)
            return web

        yield start


def bearer(user):
    return {"Authorization": f"Bearer {credentials.create_token(user)}"}


@pytest.mark.slow
def test_replicas_share_sessions_insist_on_tls_if_told_and_end_without_leftovers(start, admin):
    one, other = (web.ready() for web in [start(), start(XPLANE_BEHIND_TLS_PROXY="true")])
    link = credentials.create_link(admin)
    assert other.get(link).headers["Location"].startswith("https://")
    answer = other.get(link, headers={"X-Forwarded-Proto": "https"})
    cookies = answer.cookies
    assert [cookie.secure for cookie in cookies] == [True, True]
    assert "max-age" in answer.headers["Strict-Transport-Security"]
    assert one.get("/api/v1/kinds/", cookies=cookies.get_dict()).status_code == 200
    installation = Installation.objects.get()
    assert {name.rpartition("_")[2] for name in cookies.get_dict()} == {installation.cookie_suffix}

    taken = subprocess.run(
        [*COMMAND, str(one.port)], env=one.environment, capture_output=True, text=True, timeout=60
    )
    assert (taken.returncode, len(taken.stderr.splitlines())) == (1, 1)
    assert f"cannot listen on 127.0.0.1:{one.port}" in taken.stderr

    children = [c for web in (one, other) for c in psutil.Process(web.process.pid).children()]
    other.process.send_signal(signal.SIGKILL)
    assert one.stop() == 0
    eventually(lambda: not any(map(is_alive, children)))
    assert link.partition("=")[2] not in one.log.read_text()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_it_answers_503_while_postgresql_is_down_and_then_recovers(start, admin, database_url):
    headers = bearer(admin)
    with Proxy.before(database_url) as proxy:
        web = start(DATABASE_URL=proxy.url(database_url)).ready()
        proxy.cut()
        with ThreadPoolExecutor() as threads:
            paths = ["/api/v1/kinds/", "/readyz", "/healthz"]
            answers = list(threads.map(lambda path: web.get(path, headers=headers), paths))
        assert [answer.status_code for answer in answers] == [503, 503, 200]
        assert answers[0].json()["code"] == "unavailable"
        proxy.restore()
        eventually(lambda: web.get("/api/v1/kinds/", headers=headers).ok)
    assert "Traceback" not in web.log.read_text()


@contextmanager
def frozen(pid):
    """Stops a PostgreSQL server's every process. The kernel goes on accepting for it."""
    server = psutil.Process(pid)
    server.suspend()
    processes = [server, *server.children()]
    try:
        for process in processes:
            process.suspend()
        yield
    finally:
        # The server comes last, or it could reap a child that has ended before that one's turn.
        for process in reversed(processes):
            process.resume()


@pytest.mark.slow
def test_a_slow_query_is_awaited_and_a_frozen_postgresql_is_not(
    start, admin, database_url, supervisor, console_postgres
):
    web, headers = start().ready(), bearer(admin)
    cookies = web.get(credentials.create_link(admin)).cookies.get_dict()

    def status(path):
        signed_in = {"headers": headers} if path.startswith("/api/") else {"cookies": cookies}
        return web.get(path, **signed_in).status_code

    def has_waited(seconds):
        waiting = "SELECT FROM pg_locks WHERE NOT granted AND clock_timestamp() - waitstart > %s"
        return locker.execute(waiting, [timedelta(seconds=seconds)]).rowcount

    # More requests than the server has threads, as from many open tabs.
    paths = ["/api/v1/kinds/", "/", "/readyz"] * 30
    with psycopg.connect(database_url) as locker, ThreadPoolExecutor(len(paths)) as threads:
        locker.execute("LOCK mirror_resourcekind")
        slow = threads.submit(status, "/api/v1/kinds/")
        eventually(lambda: has_waited(4))
        assert status("/readyz") == 200

        with frozen(supervisor.child(console_postgres.name).pid):
            assert set(threads.map(status, paths)) == {503}
            assert slow.result() == 503
            assert status("/healthz") == 200
    eventually(lambda: {status(path) for path in paths[:3]} == {200})
    assert "Traceback" not in web.log.read_text()
