"""`xplane-admin new`: scaffolds a provider, an operator or an API."""

import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconcilers.runtime import plugins
from xplane_admin.management import local
from xplane_admin.scaffold.project import TYPES, Api, Project, ScaffoldError, write


class Command(BaseCommand):
    help = "Starts a provider or an operator, with a sample and tests, or adds an API to one."
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        commands = parser.add_subparsers(dest="what", required=True)
        for what, help in (
            ("provider", "manages things outside the cluster"),
            ("operator", "manages Kubernetes objects"),
            ("api", "another kind, in an existing project"),
        ):
            add = commands.add_parser(what, help=help).add_argument
            if what in TYPES:
                add("name", metavar="NAME", help="the plug-in's name, such as message-queues")
                add("--api", metavar="GROUP/VERSION", help="default: NAME.example.org/v1alpha1")
                add("--dir", metavar="D", type=local.path, help=f"default: {what}-NAME")
            else:
                add("--api", metavar="GROUP/VERSION", help="default: the project's")
                add("--dir", metavar="D", type=local.path, default=Path(), help="the project")
            add("--kind", required=True, help="such as MessageQueue")
            add("--cluster-scoped", action="store_true", help="its objects have no namespace")
            add("--force", action="store_true", help="overwrite files that exist")

    def handle(self, *args: Any, what: str, **options: Any) -> None:
        try:
            if what in TYPES:
                self._start(what, options)
            else:
                self._add_api(options)
        except (ScaffoldError, OSError) as error:
            raise CommandError(error) from error

    def _start(self, type: str, options: dict[str, Any]) -> None:
        name, is_global = options["name"], options["cluster_scoped"]
        project = Project(type, name, options["api"] or f"{name}.example.org/v1alpha1", is_global)
        files = project.files(Api(project.api_version, options["kind"], is_global))
        if name in plugins.available() and not options["force"]:
            raise ScaffoldError(f"a plug-in named {name} is installed already: choose another name")
        folder = options["dir"] or Path(f"{type}-{name}")
        self._write(folder, files, options)
        self.stdout.write(f"\nNext: cd {shlex.quote(str(folder))} && pip install -e . && pytest")

    def _add_api(self, options: dict[str, Any]) -> None:
        project = Project.read(options["dir"])
        is_inherited = project.type == "provider" and project.cluster_scoped
        is_global = options["cluster_scoped"] or is_inherited
        api = Api(options["api"] or project.api_version, options["kind"], is_global)
        project.check_plural_is_free(options["dir"], api)
        self._write(options["dir"], project.api_files(api), options)

    def _write(self, folder: Path, files: dict[str, str], options: dict[str, Any]) -> None:
        write(folder, files, force=options["force"])
        for name in sorted(files):
            self.stdout.write(f"wrote {folder / name}")
