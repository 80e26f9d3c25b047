"""The controller `watches`, which runs the Helm and Ansible operators of a watches file.

The pytest plug-in loads this module too, so it needs nothing of Django.
"""

import shutil
import sys
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from reconcilers.kube.client import Client
from reconcilers.operators.watches import setting
from reconcilers.runtime.plugins import PluginError
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.errors import SandboxError

if TYPE_CHECKING:
    from reconcilers.operators.watches.operators import ProjectOperator


def load(file: str | Path, client: Client | None = None) -> "list[ProjectOperator]":
    """The operators of a watches file. Raises `PluginError` if it, or what it names, is bad."""
    from reconcilers.operators.watches import operators  # most commands do without it

    return operators.load(Path(file), program=helm, client=client)


def controllers(client: Client | None) -> "list[ProjectOperator]":
    """The entry point."""
    if not (file := setting.file()):
        raise PluginError(
            f"the controller {setting.CONTROLLER} needs {setting.VARIABLE}, a watches file's path"
        )
    return load(file, client)


def fetched_programs() -> list[Path]:
    """The path of helm, if this process has needed it and it is not on PATH."""
    return [helm()] if helm.cache_info().currsize and not shutil.which("helm") else []


@cache
def helm() -> Path:
    """The helm on PATH, or else one that is downloaded once, as the sandbox's servers are."""
    if found := shutil.which("helm"):
        return Path(found).absolute()
    if not find_spec("rattler"):
        raise PluginError("helm is not on PATH: install it, or the extra xplane-admin[sandbox]")
    try:
        return binaries.fetch(binaries.HELM, partial(print, file=sys.stderr)) / "helm"
    except SandboxError as error:
        raise PluginError(f"helm is not on PATH, and {error}") from None
