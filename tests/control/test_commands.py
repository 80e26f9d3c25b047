"""`install`, `dispatch` and `worker` as commands."""

import io
import os
import socket
import subprocess
import sys

import pytest
import urllib3
import yaml
from django.core.management import CommandError, call_command

from tests.support import eventually


def test_a_dry_run_prints_the_crds_and_needs_no_cluster():
    call_command("install", "--dry-run", "--controllers=postgres", stdout=(out := io.StringIO()))
    kinds = {crd["spec"]["names"]["kind"] for crd in yaml.safe_load_all(out.getvalue())}
    assert kinds == {"PostgreSQLInstance", "DatabaseInstance", "DatabaseInstanceClass", "Provider"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["install", "--controllers=nope"], "no controller is named 'nope'"),
        (["install"], "cannot use kubeconfig"),
        (["worker", "--check"], "no worker is running on this host"),
    ],
)
def test_a_command_that_cannot_work_says_why(redis_url, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command(*arguments)


def test_a_standby_dispatch_is_ready_and_takes_over_when_the_leader_stops(stack):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "xplane_admin", "dispatch", f"--health-port={port}"]

    def get(path):
        return urllib3.request("GET", f"http://127.0.0.1:{port}{path}", retries=False)

    with subprocess.Popen(command, env=os.environ | stack.environment("dispatch")) as standby:
        try:
            ready = eventually(lambda: get("/readyz"), ignoring=[urllib3.exceptions.HTTPError])
            assert (ready.status, ready.json()["leading"]) == (200, False)
            assert b"controller_runtime" not in get("/metrics").data
            with stack.stopped("dispatch"):
                leading = b'leader_election_master_status{name="xplane-admin-dispatch"} 1.0'
                eventually(lambda: leading in get("/metrics").data)
                assert b"controller_runtime_reconcile_total{" in get("/metrics").data
        finally:
            standby.terminate()
    assert standby.returncode == 0
