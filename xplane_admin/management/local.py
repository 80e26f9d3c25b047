"""The base class of `demo` and `up`, and argument parsers that other commands share.

This module imports without the `sandbox` extra, so that a command can say that the extra is
missing.
"""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconcilers.kube.errors import KubeError
from reconcilers.operators.watches import setting as watches_setting
from reconcilers.runtime import plugins
from xplane_admin.client.lookup import default_folder
from xplane_admin.core import system_libraries
from xplane_admin.problems.notifications import config
from xplane_admin.sandbox.errors import SandboxError


class LocalCommand(BaseCommand):
    name: str
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--verbosity",
        "--version",
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--dir",
            dest="folder",
            metavar="D",
            type=path,
            default=default_folder(self.name),
            help="where to keep state across restarts (default: %(default)s)",
        )
        parser.add_argument(
            "--port",
            metavar="P",
            type=_port,
            default=8000,
            help="the console's port on 127.0.0.1; 0 picks a free one (default: %(default)s)",
        )
        parser.add_argument(
            "--link",
            action="store_true",
            help="print a new sign-in link for the console that is running in D, and exit",
        )

    def handle(self, *args: Any, folder: Path, link: bool, **options: Any) -> None:
        self._check_installation()
        from xplane_admin.sandbox import foreground

        try:
            if link:
                self.stdout.write(foreground.new_link(folder.resolve()))
            else:
                config.current()  # refuses a bad file before any server starts
                self.run(folder.resolve(), options)
        except (SandboxError, KubeError, plugins.PluginError, OSError) as error:
            raise CommandError(error) from error

    def run(self, folder: Path, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def _check_installation(self) -> None:
        if sys.platform not in ("linux", "darwin"):
            raise CommandError(
                f"`{self.name}` runs on Linux and macOS, not on {sys.platform}:"
                " use WSL, or docker-compose.yml"
            )
        if not (find_spec("psutil") and find_spec("rattler")):
            raise CommandError(
                f"`{self.name}` needs the extra xplane-admin[sandbox]:"
                f" add it with `{sys.executable} -m pip install py-rattler psutil`"
            )
        system_libraries.load()  # now, and not after the servers have been downloaded


def controllers(listed: str) -> list[str]:
    """Parses a --controllers option. Raises `PluginError` if a named plug-in cannot work."""
    plugins.load(names := controller_names(listed)).check()
    return names


def controller_names(listed: str) -> list[str]:
    names = [name.strip() for name in listed.split(",") if name.strip()]
    return [] if names == ["none"] else names


def all_controllers() -> list[str]:
    """Every installed plug-in that has something to run."""
    idle = [] if watches_setting.file() else [watches_setting.CONTROLLER]
    return [name for name in plugins.available() if name not in idle]


def path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("must not be empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown user)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ArgumentTypeError(f"must be a number from 0 to 65535, not {text!r}")
    return int(text)
