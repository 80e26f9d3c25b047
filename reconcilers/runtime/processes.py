"""Finding and killing child processes, and theirs in turn. Only Linux says which those are."""

import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def descendants(pid: int, thread_id: int | None = None) -> list[int]:
    """The processes beneath one, parents first. `thread_id` is the native id of one of its threads,
    and leaves out what the others started."""
    found = []
    with suppress(OSError):  # the process has ended
        for listing in Path(f"/proc/{pid}/task").glob(f"{thread_id or '*'}/children"):
            with suppress(OSError):  # the thread has
                found += [int(child) for child in listing.read_text().split()]
    return [*found, *(each for child in found for each in descendants(child))]


def kill(pids: Iterable[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
