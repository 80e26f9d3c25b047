"""The dispatcher process, `xplane-admin dispatch`."""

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
from reconcilers.runtime.reporter import Reporter
from xplane_admin.control import heartbeat, metrics, tasks
from xplane_admin.core import clusters

log = structlog.get_logger(__name__)


def run(redis: Redis, stop: threading.Event, *, health_port: int | None) -> None:
    dispatcher, about = _dispatcher(redis, stop) if settings.XPLANE_CONTROLLERS else (None, {})

    def status() -> dict[str, Any]:
        return dispatcher.status() | about if dispatcher else {"leading": False}

    if health_port:
        heartbeat.serve(health_port, status, lambda: metrics.of_dispatch(redis, status()))
    announcing = heartbeat.announce(redis, "dispatch", status, stop)
    if dispatcher:
        dispatcher.run(stop)
    else:
        log.info("nothing to dispatch: XPLANE_CONTROLLERS is empty")
        stop.wait()
    announcing.join(heartbeat.EVERY)


def _dispatcher(redis: Redis, stop: threading.Event) -> tuple[Dispatcher, dict[str, Any]]:
    """Builds the dispatcher, and returns it with the fields of its status that never change."""
    client = clusters.controlled()
    controllers = plugins.load(settings.XPLANE_CONTROLLERS, client).controllers
    lease = Key(settings.XPLANE_LEASE_NAMESPACE, settings.XPLANE_LEASE_NAME)
    queue = Queue(redis)
    Reporter(queue, client.context).start(controllers, stop)
    serves = [controller.name for controller in controllers]
    about = {"cluster": client.context, "lease": lease.name, "serves": serves}
    elector, wake = Elector(client, lease), tasks.drain.apply_async
    return Dispatcher(client, queue, controllers, elector=elector, wake=wake), about
