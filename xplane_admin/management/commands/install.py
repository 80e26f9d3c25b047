"""`xplane-admin install`: applies or prints the controllers' CRDs."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from reconcilers.kube.errors import KubeError
from reconcilers.resource import dumping
from reconcilers.runtime import ownership, plugins
from xplane_admin.core import clusters
from xplane_admin.management import local


class Command(BaseCommand):
    help = "Applies the CRDs of controllers. It never overwrites a CRD that it did not install."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--controllers",
            metavar="LIST",
            default=",".join(settings.XPLANE_CONTROLLERS or local.all_controllers()),
            help="comma-separated, or `none` (default: %(default)s)",
        )
        parser.add_argument("--dry-run", action="store_true", help="print the CRDs instead")

    def handle(self, *args: Any, controllers: str, dry_run: bool, **options: Any) -> None:
        try:
            names = local.controllers(controllers)
            if dry_run:
                crds = plugins.load(names).crds
                known = [crd for crd in crds if not ownership.is_guess(crd)]
                self.stdout.write(dumping.dump_all(known), ending="")
                for name in (crd["metadata"]["name"] for crd in crds if crd not in known):
                    self.stderr.write(f"left out {name}, for which the project has no CRD")
            elif names:
                client = clusters.controlled()
                crds = plugins.load(names, client).crds
                kept = ownership.install(client, crds)
                for name in (crd["metadata"]["name"] for crd in crds):
                    self.stdout.write(f"{'kept' if name in kept else 'installed'} {name}")
        except (KubeError, plugins.PluginError) as error:
            raise CommandError(str(error)) from None
