"""The files and the environment with which Ansible is started."""

import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from reconcilers.operators.ansible import variables
from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.resource.keys import Object

PASSED_ON = ("ANSIBLE_*", "RELATED_IMAGE_*", "WATCH_NAMESPACE")
_UTIL = "ansible_collections/operator_sdk/util"


@dataclass(frozen=True)
class Content:
    """What to run: a playbook, or else a role, with the variables that the entry gives it."""

    playbook: Path | None
    role: Path | None
    vars: dict[str, Any]

    @classmethod
    def main(cls, entry: AnsibleEntry) -> "Content":
        return cls(entry.playbook, entry.role, entry.vars)

    @classmethod
    def finalizer(cls, entry: AnsibleEntry) -> "Content":
        finalizer = entry.finalizer
        assert finalizer
        source = finalizer if finalizer.playbook or finalizer.role else entry
        return cls(source.playbook, source.role, entry.vars | finalizer.vars)


@dataclass(frozen=True)
class Inputs:
    playbook: Path
    options: list[str]
    """For `ansible-playbook`."""
    env: dict[str, str]


def write(folder: Path, entry: AnsibleEntry, content: Content, obj: Object) -> Inputs:
    """Fills a private folder with what one run needs."""
    host = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    inventory = _dump(folder / "hosts.yaml", {"all": {"hosts": {"localhost": host}}})
    # The tag covers every key and string below it, so that none is ever taken for a template.
    untrusted = variables.of_object(entry, obj, content.vars)
    from_object = _dump(folder / "object.yaml", untrusted, header="--- !unsafe\n")
    from_entry = _dump(folder / "entry.yaml", content.vars)
    playbook, roles = content.playbook, _search_path(entry, "roles")
    if content.role:
        play = {"hosts": "localhost", "roles": [content.role.name]}
        playbook, roles = _dump(folder / "role.yaml", [play]), [content.role.parent, *roles]
    assert playbook
    _write_util(folder / "collections", _search_path(entry, "collections"))
    options = ["-i", str(inventory), "-e", f"@{from_object}", "-e", f"@{from_entry}"]
    return Inputs(playbook, options, _environment(folder, entry, roles))


def _dump(path: Path, value: Any, header: str = "") -> Path:
    path.write_text(header + yaml.dump(value, Dumper=yaml.CSafeDumper, sort_keys=False))
    return path


def _environment(folder: Path, entry: AnsibleEntry, roles: list[Path]) -> dict[str, str]:
    patterns = [*PASSED_ON, *os.environ.get("XPLANE_ANSIBLE_ENV", "").replace(",", " ").split()]
    passed = {k: v for k, v in os.environ.items() if any(fnmatchcase(k, p) for p in patterns)}
    collections = [folder / "collections", *_search_path(entry, "collections")]
    return (
        # Roles for Operator SDK's older Ansible test texts and lists, as in `when: names`.
        {"ANSIBLE_PIPELINING": "true", "ANSIBLE_ALLOW_BROKEN_CONDITIONALS": "true"}
        | passed
        | {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
            "ANSIBLE_COLLECTIONS_PATH": os.pathsep.join(map(str, collections)),
            "ANSIBLE_ROLES_PATH": os.pathsep.join(map(str, roles)),
            "ANSIBLE_HOME": str(folder / "home"),
            "ANSIBLE_REMOTE_TMP": str(folder / "modules"),
            "ANSIBLE_NOCOLOR": "true",
            # Or every run begins with a warning about a cipher that this module imports.
            "PYTHONWARNINGS": "ignore:::ansible._internal._ssh._ssh_agent",
        }
    )


def _search_path(entry: AnsibleEntry, what: str) -> list[Path]:
    """Where to look for roles or collections. A run has a HOME of its own, so Ansible's defaults
    would miss what `ansible-galaxy` has installed."""
    configured = os.environ.get(f"ANSIBLE_{what.upper()}_PATH", "").split(os.pathsep)
    usual = [entry.folder, Path("~/.ansible"), Path("/usr/share/ansible")]
    folders = [*map(Path, filter(None, configured)), *(each / what for each in usual)]
    # Path.expanduser raises for a user with no home, as in many pods.
    return [Path(os.path.expanduser(each)).absolute() for each in folders]  # noqa: PTH111


def _write_util(collections: Path, installed: list[Path]) -> None:
    """Makes the collection `operator_sdk.util` from our plug-ins and the real one, if installed.

    `osdk_metric` stays ours, because the real one would post to whatever listens on port 5050.
    """
    plugins = collections / _UTIL / "plugins"
    real = [each / _UTIL / "plugins" for each in installed if (each / _UTIL).is_dir()]
    for source in (Path(__file__).with_name("util"), *real[:1]):
        # Not copytree: it would copy the modes of a read-only installation.
        for file in source.rglob("*.py"):
            target = plugins / file.relative_to(source)
            if not (target.stem == "osdk_metric" and target.exists()):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
