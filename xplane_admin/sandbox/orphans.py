"""Finding the processes that belong to a state folder, whichever run started them.

Each child carries a mark in its environment, and its own children inherit it. So no process id is
ever stored, and none can be mistaken for a stranger's after the system has reused it.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

VARIABLE = "XPLANE_SANDBOX_PROCESS"

# In a container root may not read another user's environment, so PostgreSQL, which runs as
# nobody, repeats its mark in this setting on its command line.
POSTGRES_OPTION = "--cluster_name="


def mark(folder: Path, name: str = "") -> str:
    """The mark of the child `name` or, with no name, the prefix of all the folder's marks."""
    digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    return f"{digest}/{name}/" if name else f"{digest}/"


def find(wanted: str) -> list[psutil.Process]:
    """The live processes whose mark starts with `wanted`, and their descendants."""
    found: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if _mark_of(process).startswith(wanted):
                found.update([process, *process.children(recursive=True)])
    return [process for process in found if is_alive(process)]


def kill(wanted: str) -> None:
    """Kills every process with that mark, and waits until they have let go of their ports."""
    deadline = time.monotonic() + 10
    while (processes := find(wanted)) and time.monotonic() < deadline:
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        wait(processes, 2)


def stop(wanted: str) -> None:
    """Like `kill`, after a few seconds in which the servers can save their data."""
    processes = find(wanted)
    for process in processes:
        with suppress(psutil.Error):
            process.terminate()
    wait(processes, 3)
    kill(wanted)


def wait(processes: list[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)


def is_alive(process: psutil.Process) -> bool:
    try:
        # A process whose first thread has ended reads as a zombie while the others still run.
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not ended
    except psutil.Error:
        return False


def _mark_of(process: psutil.Process) -> str:
    for argument in process.cmdline():
        if argument.startswith(POSTGRES_OPTION):
            return argument.removeprefix(POSTGRES_OPTION)
    return process.environ().get(VARIABLE, "")
