"""Keeps the output of each object's last runs on the worker's disk."""

import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from reconcilers.resource.keys import Key

MAX_AGE = 7 * 24 * 3600
"""Seconds after its last run at which an object's folder goes, as the object may be deleted."""


def root() -> Path:
    return Path(tempfile.gettempdir(), f"xplane-ansible-{os.getuid()}")


def keep(kind: str, key: Key, output: str, count: int) -> None:
    """Stores a run's output, and removes all but the object's last `count`."""
    root().mkdir(mode=0o700, exist_ok=True)
    # Anybody can make a folder or a link of that name before we do.
    found = root().lstat()
    if found.st_uid != os.getuid() or found.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise PermissionError(f"{root()} is not a private folder of this user")
    folder = root() / kind / (key.namespace or "_") / key.name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.log").write_text(output, errors="replace")
    for old in sorted(folder.iterdir(), reverse=True)[count:]:
        old.unlink()
    for other in (root() / kind).glob("*/*"):
        with suppress(FileNotFoundError):  # another run removed it
            if time.time() - other.stat().st_mtime > MAX_AGE:
                shutil.rmtree(other)
