"""Keeps a process's watches within its limit on open files.

Each open watch holds a connection. The watches that do not fit within the limit share a few
connections, and take turns to ask what has changed.
"""

import os
import sys
import threading
from functools import cache

import structlog

log = structlog.get_logger(__name__)

_NO_LIMIT = 1 << 20


class WatchSlots:
    """Hands out connections to watches, and leaves an eighth of the limit for everything else."""

    def __init__(self, open_files: int) -> None:
        shared = max(1, open_files // 16)
        self.shared = threading.Semaphore(shared)
        self._own = threading.Semaphore(max(0, open_files - open_files // 8 - shared))
        self._open_files = open_files
        self._has_warned = threading.Lock()

    def take_own(self) -> bool:
        """Whether the caller may keep a connection, until it calls `release_own`."""
        if self._own.acquire(blocking=False):
            return True
        if self._has_warned.acquire(blocking=False):
            log.warning(
                "some watches take turns and are seconds late: raise the hard limit on open files",
                limit=self._open_files,
            )
        return False

    def release_own(self) -> None:
        self._own.release()


@cache
def of_this_process() -> WatchSlots:
    limit = _NO_LIMIT if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX")
    return WatchSlots(limit if limit > 0 else _NO_LIMIT)
