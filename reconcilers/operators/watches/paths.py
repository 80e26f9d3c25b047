"""Finds the chart, role or playbook that an entry names."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

# Where Operator SDK's images keep the project. Older watches files spell these out.
_IMAGE_FOLDERS = ("/opt/ansible", "/opt/helm")
_COLLECTIONS = ("collections", "~/.ansible/collections", "/usr/share/ansible/collections")


def find(key: str, name: object, folder: Path) -> Path:
    """The absolute path for the key `chart`, `role` or `playbook`. Raises ValueError if none."""
    if not isinstance(name, str):
        raise ValueError(f"{key} must be a path")
    tried = [*(_roles(name, folder) if key == "role" else ()), folder / name]
    for image in _IMAGE_FOLDERS:
        if Path(name).is_relative_to(image):
            tried.insert(0, folder / Path(name).relative_to(image))
    exists = {"chart": os.path.exists, "role": os.path.isdir, "playbook": os.path.isfile}[key]
    if found := next(filter(exists, tried), None):
        return found.resolve()
    expected = folder / "roles" / name if key == "role" else folder / name
    raise ValueError(f"there is no {key} at {expected}")


def _roles(name: str, folder: Path) -> Iterator[Path]:
    if len(parts := name.split(".")) == 3 and "/" not in name:
        for root in (*_listed("ANSIBLE_COLLECTIONS_PATH"), *_COLLECTIONS, *sys.path):
            # Path.expanduser raises for a user with no home, as in many pods.
            collections = folder / os.path.expanduser(root) / "ansible_collections"  # noqa: PTH111
            yield collections / parts[0] / parts[1] / "roles" / parts[2]
    for root in _listed("ANSIBLE_ROLES_PATH"):
        yield folder / root / name
        yield folder / root / "roles" / name
    yield folder / "roles" / name


def _listed(variable: str) -> list[str]:
    return list(filter(None, os.environ.get(variable, "").split(os.pathsep)))
