"""The `mirror` process: a writer for each cluster, and a sign of life for health checks."""

import gc
import os
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from xplane_admin.mirror.sync.writer import Writer

# Longer than any one wait of a writer that is riding out an outage, which a restart would not help.
_STUCK_AFTER = 120.0
_DEAD_AFTER = 15.0
_TIME_TO_STOP = 3.0


def run(writers: Collection[Writer]) -> None:
    """Until a `KeyboardInterrupt`."""
    gc.freeze()  # what is loaded by now lasts, so the collector need not search it
    try:
        for writer in writers:
            writer.start()
        while True:
            if all(time.monotonic() - writer.active_at < _STUCK_AFTER for writer in writers):
                with suppress(OSError):  # a read-only disk fails the check, and not the mirror
                    _sign_of_life().touch()
            time.sleep(1)
    finally:
        for writer in writers:
            writer.stop()
        deadline = time.monotonic() + _TIME_TO_STOP
        for writer in writers:
            writer.join(max(deadline - time.monotonic(), 0))
        with suppress(OSError):
            _sign_of_life().unlink()


def is_alive() -> bool:
    """Whether a mirror runs on this host, as a leader or as a standby."""
    try:
        return time.time() - _sign_of_life().stat().st_mtime < _DEAD_AFTER
    except OSError:
        return False


def _sign_of_life() -> Path:
    return Path(tempfile.gettempdir(), f"xplane-admin-mirror-{os.getuid()}")
