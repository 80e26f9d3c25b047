"""Scaffolds a project and writes its bundle, with the commands that a user would type."""

import os
import sys

from tests.support.launch import run
from tests.tooling.projects import register

IMAGE = "example.org/shops:0.1.0"


def bundled(folder, type):
    """Writes the project `TYPE-shops` into the folder, and its bundle under `bundle`."""
    name, command = f"{type}-shops", [sys.executable, "-m", "xplane_admin"]
    what = ["provider"] if type == "provider" else ["operator", f"--type={type}"]
    run(*command, "new", *what, name, "--kind=Shop", f"--dir={folder}")
    if type in ("helm", "ansible"):
        plugin, variables = ["watches", f"--name={name}"], {"XPLANE_WATCHES": "watches.yaml"}
    else:
        plugin, variables = [name], {"PYTHONPATH": str(register(folder))}
    options = ["--version", "0.1.0", "--image", IMAGE]
    run(*command, "bundle", *plugin, *options, cwd=folder, env=os.environ | variables)
    return folder / "bundle"
