"""The base class of the commands `dispatch` and `worker`."""

import signal
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from redis import Redis, RedisError

from reconcilers.kube.errors import KubeError
from reconcilers.runtime import queue
from reconcilers.runtime.plugins import PluginError
from xplane_admin.control import heartbeat


class ControlCommand(BaseCommand):
    role: str
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check",
            action="store_true",
            help=f"print the status of each {self.role} on this host, and fail if there is none",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            redis = queue.connect(settings.REDIS_URL)
        except ValueError:
            raise CommandError("REDIS_URL is not of the form redis://HOST:PORT/NUMBER") from None
        if options["check"]:
            self._check(redis)
            return
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            # From a thread, as the handler may have interrupted a wait that holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
        try:
            self.run(redis, stop, options)
        except (KubeError, PluginError) as error:
            raise CommandError(str(error)) from None

    def run(self, redis: Redis, stop: threading.Event, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def _check(self, redis: Redis) -> None:
        try:
            statuses = heartbeat.on_this_host(redis, self.role)
        except RedisError as error:
            raise CommandError(f"cannot use Redis (REDIS_URL): {error}") from None
        if not statuses:
            raise CommandError(f"no {self.role} is running on this host")
        for status in statuses:
            self.stdout.write(status.decode())
