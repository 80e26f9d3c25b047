"""`xplane-admin trace`: prints a resource's tree and cause."""

import os
import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from xplane_admin.client.rest import NoAnswerError
from xplane_admin.client.trace import lookup, report
from xplane_admin.management import local


class Command(BaseCommand):
    help = "Prints a resource's tree and the cause of its trouble, from a running console."
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", metavar="KIND/NAME", help="KIND may be plural, or KIND.GROUP")
        parser.add_argument("-n", "--namespace", default="", help="needed only to tell two apart")
        parser.add_argument("--cluster", default="", help="needed only to tell two apart")
        where = parser.add_mutually_exclusive_group()
        where.add_argument(
            "--url", help="the console; its token is $XPLANE_TOKEN (default: $XPLANE_URL)"
        )
        where.add_argument(
            "--dir",
            dest="folder",
            metavar="D",
            type=local.path,
            help="the state folder of a running `up` or `demo` (default: their usual ones)",
        )

    def handle(self, *args: Any, target: str, folder: Path | None, **options: Any) -> None:
        url = "" if folder else options["url"] or os.environ.get("XPLANE_URL", "")
        usual = [
            *(local.path(local.default_folder(c)) for c in ("up", "demo")),
            Path(".xplane/demo"),
        ]
        try:
            rest = lookup.console(url, [folder] if folder else usual)
            row = lookup.resource(
                rest, target, namespace=options["namespace"], cluster=options["cluster"]
            )
            graph = rest.get(f"resources/{row['id']}/graph")
        except (lookup.LookupFailedError, NoAnswerError) as error:
            raise CommandError(report.printable(str(error))) from None
        width = shutil.get_terminal_size().columns if self.stdout.isatty() else None
        for line in report.TraceReport(graph).lines(width):
            self.stdout.write(line)
