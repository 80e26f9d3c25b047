"""`xplane-admin new`: scaffolds a provider, an operator or an API."""

import shlex
from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconcilers.runtime import plugins
from xplane_admin import watches
from xplane_admin.management import local
from xplane_admin.scaffold.project import TYPES, WATCHES_TYPES, Api, Project, ScaffoldError, write
from xplane_admin.scaffold.watches import WatchesScaffold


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
            if what == "operator":
                types = ("python", *WATCHES_TYPES)
                add("--type", choices=types, default="python", help="default: %(default)s")
            if what != "provider":
                add(
                    "--chart",
                    type=local.path,
                    help="for Helm: a folder or .tgz (default: a starter)",
                )
            add("--cluster-scoped", action="store_true", help="its objects have no namespace")
            add("--force", action="store_true", help="overwrite files that exist")

    def handle(self, *args: Any, what: str, **options: Any) -> None:
        try:
            if options.get("type") in WATCHES_TYPES:
                self._start_watches(options)
            elif what in TYPES:
                self._start(what, options)
            else:
                self._add_api(options)
        except (ScaffoldError, plugins.PluginError, OSError) as error:
            raise CommandError(error) from error

    def _start(self, type: str, options: dict[str, Any]) -> None:
        project, api = _first_api(type, options)
        name, files = project.name, project.files(api)
        if name in plugins.available() and not options["force"]:
            raise ScaffoldError(f"a plug-in named {name} is installed already: choose another name")
        folder = options["dir"] or Path(f"{type}-{name}")
        self._write(folder, files, options)
        self.stdout.write(f"\nNext: cd {shlex.quote(str(folder))} && pip install -e . && pytest")

    def _start_watches(self, options: dict[str, Any]) -> None:
        project, api = _first_api(options["type"], options)
        folder = options["dir"] or Path(f"operator-{project.name}")
        files = WatchesScaffold(project, api, options["chart"], folder, watches.helm).first_files()
        self._write(folder, files, options)
        self.stdout.write(f"\nNext: cd {shlex.quote(str(folder))} && pytest")

    def _add_api(self, options: dict[str, Any]) -> None:
        folder = options["dir"]
        project = Project.read(folder)
        _check_chart(project, options)
        is_inherited = project.type == "provider" and project.cluster_scoped
        is_global = options["cluster_scoped"] or is_inherited
        api = Api(options["api"] or project.api_version, options["kind"], is_global)
        if project.type in WATCHES_TYPES:
            own, shared = WatchesScaffold(
                project, api, options["chart"], folder, watches.helm
            ).further_files()
            self._write(folder, own, options)
            self._write(folder, shared, {"force": True})
        else:
            project.check_plural_is_free(folder, api)
            self._write(folder, project.api_files(api), options)

    def _write(
        self, folder: Path, files: Mapping[str, str | bytes], options: dict[str, Any]
    ) -> None:
        write(folder, files, force=options["force"])
        for name in sorted(files):
            self.stdout.write(f"wrote {folder / name}")


def _first_api(type: str, options: dict[str, Any]) -> tuple[Project, Api]:
    name, is_global = options["name"], options["cluster_scoped"]
    project = Project(type, name, options["api"] or f"{name}.example.org/v1alpha1", is_global)
    _check_chart(project, options)
    return project, Api(project.api_version, options["kind"], is_global)


def _check_chart(project: Project, options: dict[str, Any]) -> None:
    if options.get("chart") and project.type != "helm":
        raise ScaffoldError("--chart is for an operator that is made with --type helm")
