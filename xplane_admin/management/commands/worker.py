"""`xplane-admin worker`: runs reconcilers and actions."""

import threading
from typing import Any

from redis import Redis

from xplane_admin.control import worker
from xplane_admin.management.control import ControlCommand


class Command(ControlCommand):
    role = "worker"
    help = "Runs reconcilers and actions. Start as many as you need."

    def run(self, redis: Redis, stop: threading.Event, options: dict[str, Any]) -> None:
        worker.run(redis, stop)
