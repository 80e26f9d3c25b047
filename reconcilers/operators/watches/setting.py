"""XPLANE_WATCHES, which names the file that the controller `watches` runs."""

import os
from pathlib import Path

CONTROLLER = "watches"
VARIABLE = "XPLANE_WATCHES"
IMAGE_FOLDER = "/opt/operator"
"""Where a project's Dockerfile puts the project."""


def file() -> Path | None:
    name = os.environ.get(VARIABLE, "").strip()
    return Path(os.path.expanduser(name)) if name else None  # noqa: PTH111 (pathlib's can raise)


def for_child() -> dict[str, str]:
    """The setting for a process that may start in another folder."""
    return {VARIABLE: str(path.absolute())} if (path := file()) else {}
