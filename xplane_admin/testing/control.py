"""Runs controllers on the real dispatcher, queue and worker, inside the test's process.

Threads replace Celery's messages, so breakpoints, coverage and monkeypatching reach the code under
test. The controllers have only the permissions that `xplane-admin manifests` would give them.
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import structlog

from reconcilers.kube.client import Client
from reconcilers.kube.lease import Elector
from reconcilers.resource.keys import CRD, Key
from reconcilers.runtime import ownership, queue
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.dispatch import Dispatcher
from reconcilers.runtime.plugins import Loaded
from reconcilers.runtime.worker import QueueWorker
from reconcilers.testing import eventually
from xplane_admin.deploy.installation import Standalone
from xplane_admin.testing.cluster import SandboxCluster, unique

SLOTS = 4


@contextmanager
def running(cluster: SandboxCluster, redis_url: str, loaded: Loaded) -> Iterator[Dispatcher]:
    """Runs the controllers during the block. Empties the Redis database, and leaves the CRDs."""
    loaded.check()
    has_new_kinds = not all(cluster.client.find(CRD, Key.of(crd)) for crd in loaded.crds)
    ownership.install(cluster.client, loaded.crds)
    if has_new_kinds:
        cluster.restart_controller_manager()
    plan = Standalone(unique("tested"), loaded, controllers=[], namespace="default")
    for obj in plan.objects():
        if not CRD.matches(obj):
            cluster.client.create(cluster.kind_of(obj), obj)
    kubeconfig = cluster.kubeconfig_of(plan.namespace, plan.name)
    with closing(Client.connect(str(kubeconfig))) as client, queue.connect(redis_url) as redis:
        redis.flushdb()
        elector = Elector(client, Key(plan.namespace, plan.lease), retry=0.5)
        with (
            _captured_logs(),
            _threads(client, queue.Queue(redis), loaded.controllers, elector) as dispatcher,
        ):
            eventually(lambda: _has_started(dispatcher))
            yield dispatcher


@contextmanager
def _threads(
    client: Client, keys: queue.Queue, controllers: Sequence[Controller], elector: Elector
) -> Iterator[Dispatcher]:
    queue_worker = QueueWorker(client, keys, controllers, slots=SLOTS, on_stuck=lambda: None)
    slots, stop = ThreadPoolExecutor(SLOTS), threading.Event()

    def wake() -> None:
        slots.submit(queue_worker.drain)

    dispatcher = Dispatcher(client, keys, controllers, elector=elector, wake=wake)
    leader = threading.Thread(target=dispatcher.run, args=[stop], daemon=True)
    queue_worker.start()
    leader.start()
    try:
        yield dispatcher
    finally:
        stop.set()
        leader.join()
        queue_worker.stop(grace=5)
        slots.shutdown()


@contextmanager
def _captured_logs() -> Iterator[None]:
    """Sends structlog through `logging`, so that pytest captures the lines."""
    if structlog.is_configured():
        yield
        return
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.dev.ConsoleRenderer(colors=False),
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    try:
        yield
    finally:
        structlog.reset_defaults()


def _has_started(dispatcher: Dispatcher) -> bool:
    if not (status := dispatcher.status())["controllers"]:
        raise AssertionError(f"no controller has started: {status}")
    return True
