"""`xplane-admin scorecard`: checks an OLM bundle, and runs its samples on the sandbox."""

import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconcilers.resource.parsing import ReadError
from xplane_admin.bundle import reading
from xplane_admin.management import local
from xplane_admin.scorecard import options, output, running


class Command(BaseCommand):
    help = "Checks an OLM bundle, and runs its samples on a sandbox. Exits with 0 if all pass."
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        folder = "the bundle's folder (default: %(default)s)"
        add("folder", metavar="BUNDLE", type=local.path, nargs="?", default="bundle", help=folder)
        names: dict[str, Any] = {"metavar": "LIST", "type": _names, "action": "extend"}
        add("--suite", dest="suites", **names, help="run only these: basic, olm or live")
        add("--check", dest="checks", **names, help="run only these checks")
        add("--list", action="store_true", help="print the selected checks, and run none")
        add("-o", "--output", choices=output.FORMATS, help="default: text")
        add("-c", "--config", metavar="FILE", type=local.path, help="a YAML file of options")
        add("--controllers", **names, help="the plug-ins to run (default: the bundle's)")
        add("--watches", metavar="FILE", type=local.path, help="the watches file to run")
        add("--timeout", metavar="DURATION", help="for a sample's first status (default: 10s)")
        add("--wait-time", metavar="DURATION", help="for every other wait (default: 1m)")

    def handle(self, *args: Any, folder: Path, config: Path | None, **flags: Any) -> None:
        try:
            chosen = options.load(config, flags)
            selected = running.select(chosen)
            if flags["list"]:
                for check in selected:
                    self.stdout.write(f"{check.name:26}{check.suite:7}{check.description}")
                return
            bundle = reading.read(folder)
        except (ReadError, running.SelectionError) as error:
            raise CommandError(error) from None
        results = running.run(bundle, chosen, partial(self.stderr.write, style_func=str))
        self.stdout.write(output.FORMATS[chosen.output](results))
        if not running.have_passed(results):
            sys.exit(1)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
