"""`xplane-admin demo`: runs everything locally, with a sandbox cluster and samples."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from xplane_admin.management import local


class Command(local.LocalCommand):
    name = "demo"
    help = "Runs everything on this machine, with a sandbox cluster and sample claims."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--controllers",
            metavar="LIST",
            default=",".join(local.all_controllers()),
            help="comma-separated, or `none` for no CRDs and no samples (default: %(default)s)",
        )
        parser.add_argument("--no-samples", action="store_true", help="add no sample claims")

    def run(self, folder: Path, options: dict[str, Any]) -> None:
        from xplane_admin.sandbox import banner, demo, foreground, simulation

        controllers = local.controllers(options["controllers"])
        with foreground.supervising(folder) as supervisor:
            port = foreground.web_port(supervisor.state, options["port"])
            servers = demo.start_servers(supervisor)
            console, link = demo.start_console(
                supervisor,
                servers,
                port=port,
                controllers=controllers,
                with_samples=not options["no_samples"],
            )
            supervisor.start(simulation.program(servers.cluster.kubeconfig))
            text = banner.for_demo(
                supervisor.state, servers, console, link, has_provider=demo.PROVIDER in controllers
            )
            foreground.serve(supervisor, console, text, servers.details())
