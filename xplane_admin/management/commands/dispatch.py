"""`xplane-admin dispatch`: runs the dispatcher."""

import threading
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from redis import Redis

from xplane_admin.control import dispatch, heartbeat
from xplane_admin.core import shutdown
from xplane_admin.management.control import ControlCommand


class Command(ControlCommand):
    role = "dispatch"
    help = "Watches the controllers' kinds and queues work. One leads; others stand by."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--health-port",
            type=int,
            metavar="P",
            help="serve /healthz, /readyz and /metrics on this port of XPLANE_HOST",
        )

    def run(self, redis: Redis, stop: threading.Event, options: dict[str, Any]) -> None:
        try:
            dispatch.run(redis, stop, health_port=options["health_port"])
        except heartbeat.PortError as error:
            raise CommandError(str(error)) from None
        shutdown.exit_at_once()
