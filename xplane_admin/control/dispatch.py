"""The dispatch process."""

import threading
from typing import Any

import structlog
from django.conf import settings
from redis import Redis

from reconcilers.kube.lease import Elector
from reconcilers.resource.keys import Key
from reconcilers.runtime import plugins
from reconcilers.runtime.dispatch import Dispatcher
from reconcilers.runtime.queue import Queue
from xplane_admin import clusters
from xplane_admin.control import presence, tasks

log = structlog.get_logger(__name__)

# Never rename it: two releases on different Leases would both lead.
LEASE_NAME = "xplane-admin-dispatch"


def run(redis: Redis, stop: threading.Event, *, health_port: int | None) -> None:
    dispatcher = _dispatcher(redis) if settings.XPLANE_CONTROLLERS else None

    def status() -> dict[str, Any]:
        return dispatcher.status() if dispatcher else {"leading": False}

    if health_port:
        presence.serve(health_port, status)
    presence.announce(redis, "dispatch", status, stop)
    if dispatcher:
        dispatcher.run(stop)
    else:
        log.info("nothing to dispatch: XPLANE_CONTROLLERS is empty")
        stop.wait()


def _dispatcher(redis: Redis) -> Dispatcher:
    controllers = plugins.load(settings.XPLANE_CONTROLLERS).controllers
    client = clusters.controlled()
    elector = Elector(client, Key(settings.XPLANE_LEASE_NAMESPACE, LEASE_NAME))
    return Dispatcher(client, Queue(redis), controllers, elector=elector, wake=_wake)


def _wake() -> None:
    tasks.drain.apply_async()
