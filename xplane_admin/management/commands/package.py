"""`xplane-admin package`: lints or installs a Crossplane package."""

import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconcilers.kube.client import Client
from reconcilers.kube.errors import KubeError
from reconcilers.packages import backends, contents, dependencies, installing, xpkg
from reconcilers.packages.parser import UnknownKindError
from reconcilers.packages.xpkg import Package
from reconcilers.resource import meta
from reconcilers.resource.parsing import ReadError
from reconcilers.runtime.plugins import PluginError
from xplane_admin.core import clusters
from xplane_admin.management import local

_DONE = {"create": "created", "update": "updated", "keep": "unchanged"}
_PLANNED = {"create": "would create", "update": "would update", "keep": "unchanged"}


class Command(BaseCommand):
    help = "Checks or installs a Crossplane package: a folder, a YAML stream or an .xpkg file."
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        lint = verbs.add_parser("lint", help="check a package; needs no cluster")
        install = verbs.add_parser("install", help="check a package, then apply its objects")
        for add in (lint.add_argument, install.add_argument):
            add("path", metavar="PATH", type=local.path, help="or - for standard input")
            ignore = "files to leave out, from the folder's root; repeatable, or comma-separated"
            add("--ignore", metavar="GLOB", action="append", default=[], help=ignore)
            examples = "a folder to leave out, from the same root (default: %(default)s)"
            add("--examples-root", metavar="DIR", type=Path, default="examples", help=examples)
            add("--require-dependencies", action="store_true", help="fail if any is unmet")
        add = install.add_argument
        add("--dry-run", action="store_true", help="say what would change, and write nothing")
        add("--name", default="", help="what dependents call it (default: its metadata.name)")
        add("--tag", metavar="VERSION", default="", help="its version, for dependents")
        waiting = "how long to wait for its kinds to be served, or 0 (default: %(default)s)"
        add("--timeout", metavar="SECONDS", type=int, default=60, help=waiting)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            package = _load(options)
            if options["verb"] == "lint":
                self._report(package, package.name, None, options["require_dependencies"])
                self._note(contents.of(package, package.name).notes)
            else:
                self._install(clusters.controlled(), package, options)
        except (ReadError, KubeError, PluginError) as error:
            raise CommandError(error) from None

    def _install(self, client: Client, package: Package, options: dict[str, Any]) -> None:
        name = options["name"] or package.name
        plan = installing.plan(client, package, name, options["tag"])
        self._report(package, name, client, options["require_dependencies"])
        self._note(plan.notes)
        if options["dry_run"]:
            for write in plan.writes:
                self.stdout.write(f"{_PLANNED[write.change]} {meta.describe(write.object)}")
            return
        try:
            for write in installing.apply(client, plan):
                self.stdout.write(f"{_DONE[write.change]} {meta.describe(write.object)}")
        except KubeError as error:
            raise CommandError(f"{error}. It is safe to run this again.") from None
        if options["timeout"] and (late := installing.unserved(client, plan, options["timeout"])):
            raise CommandError("\n".join([f"{name} is applied, but not ready:", *late]))
        self.stdout.write(f"installed {name} {options['tag']}".strip())

    def _report(self, package: Package, name: str, client: Client | None, strict: bool) -> None:
        for warning in package.warnings:
            self.stderr.write(f"Warning: {warning}")
        counts = Counter(document.object["kind"] for document in package.objects)
        held = ", ".join(f"{kind}: {count}" for kind, count in counts.items()) or "no objects"
        self.stdout.write(f"{package.kind} {name} is a valid package ({held})")
        verdicts = dependencies.judge(package, client)
        for need, is_met, why in verdicts:
            self.stdout.write(f"{'met' if is_met else 'unmet'}: {need}: {why}")
        if package.kind == "Function":
            _, why = dependencies.can_run(dependencies.function(name, package.name, ""))
            self._note([f"A Function's image is not run here; {why}."])
        if package.kind == "Provider" and name in dependencies.BUILT_IN:
            _, why = dependencies.built_in_provider(name, client)
            self._note([f"Its image and its CRDs are not used; {why}."])
        if strict and (unmet := [str(each.need) for each in verdicts if not each.is_met]):
            raise CommandError(f"unmet dependencies: {'; '.join(unmet)}")

    def _note(self, notes: list[str]) -> None:
        for note in notes:
            self.stdout.write(f"note: {note}")


def _load(options: dict[str, Any]) -> Package:
    path: Path = options["path"]
    if str(path) == "-":
        return xpkg.load(backends.stream(sys.stdin.buffer, "stdin"), "stdin")
    ignore = [glob for listed in options["ignore"] for glob in listed.split(",")]
    backend = xpkg.backend_for(path, ignore=ignore, examples=options["examples_root"])
    try:
        return xpkg.load(backend, str(path))
    except UnknownKindError as error:
        if not path.is_dir():
            raise
        hint = "To leave the file out, use --ignore."
        if not (path / "crossplane.yaml").exists():
            hint = f"{path} has no crossplane.yaml, so it may not be a package."
        raise CommandError(f"{error} {hint}") from None
