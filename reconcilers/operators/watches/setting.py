"""XPLANE_WATCHES, which names the file that the controller `watches` runs."""

import os
from pathlib import Path

CONTROLLER = "watches"
VARIABLE = "XPLANE_WATCHES"
_CHECKED = "_XPLANE_WATCHES_CHECKED"
IMAGE_FOLDER = "/opt/operator"
"""Where a project's Dockerfile puts the project."""


def file() -> Path | None:
    name = os.environ.get(VARIABLE, "").strip()
    return Path(os.path.expanduser(name)) if name else None  # noqa: PTH111 (pathlib's can raise)


def for_child() -> dict[str, str]:
    """The variables for a process that `demo` or `up` starts, once it has checked the file."""
    return {_CHECKED: "true"} | ({VARIABLE: str(path.absolute())} if (path := file()) else {})


def is_checked() -> bool:
    return _CHECKED in os.environ
