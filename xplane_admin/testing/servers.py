"""Starts servers that stop when the test run ends, even if pytest is killed."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xplane_admin.sandbox import binaries, orphans
from xplane_admin.sandbox.cluster import API_SERVER, LocalCluster
from xplane_admin.sandbox.redis import Redis
from xplane_admin.sandbox.state import StateFolder
from xplane_admin.sandbox.supervisor import Supervisor


@contextmanager
def supervising() -> Iterator[Supervisor]:
    with (
        tempfile.TemporaryDirectory(prefix="xplane-tests-") as folder,
        _reaper(folder),
        StateFolder.hold(Path(folder)) as state,
        Supervisor(state, print) as supervisor,
    ):
        yield supervisor


def start_cluster(supervisor: Supervisor) -> LocalCluster:
    server = LocalCluster(supervisor, binaries.fetch(binaries.KUBERNETES, print), disposable=True)
    server.start()
    supervisor.wait_ready(API_SERVER)
    server.start_controller_manager()
    return server


def start_redis(supervisor: Supervisor) -> Redis:
    server = Redis(supervisor, binaries.fetch(binaries.STORAGE, print))
    server.start()
    supervisor.wait_ready(server.name)
    return server


@contextmanager
def _reaper(folder: str) -> Iterator[None]:
    """Starts a process that stops the servers and removes `folder` if pytest is killed.

    A killed pytest tears down no fixture, but the kernel does close pytest's end of the pipe.
    """
    command = ["/bin/sh", "-c", 'read _ || exec "$@"', "sh", sys.executable, "-m", __name__, folder]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as reaper:
        yield
        reaper.communicate(b"\n")


if __name__ == "__main__":
    orphans.kill(orphans.mark(Path(sys.argv[1])))
    shutil.rmtree(sys.argv[1], ignore_errors=True)
