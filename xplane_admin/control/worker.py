"""The worker process: one Celery worker, with separate slots for reconciling and for actions."""

import logging
import os
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn

import structlog
from celery import current_app
from celery.worker import state
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from reconcilers.operators import programs
from reconcilers.runtime import plugins, processes
from reconcilers.runtime.queue import Queue
from reconcilers.runtime.worker import QueueWorker
from xplane_admin.analysis.redaction.redact import redact_error
from xplane_admin.control import heartbeat, tasks
from xplane_admin.control.pool import Pool
from xplane_admin.core import clusters, shutdown

log = structlog.get_logger(__name__)

ADVANCE_ACTIONS = "xplane_admin.actions.tasks.advance"
ADVANCE_EVERY = 3.0
ACTION_GRACE = 5.0


def run(redis: Redis, stop: threading.Event) -> NoReturn:
    stuck = threading.Event()

    def on_stuck() -> None:
        stuck.set()
        stop.set()

    if clusters.actions_possible():
        clusters.clients()  # a bad kubeconfig is better found now than by the first action
    if settings.XPLANE_CONTROLLERS:
        client = clusters.controlled()
        loaded = plugins.load(settings.XPLANE_CONTROLLERS, client)
        loaded.check()
        slots = settings.XPLANE_WORKER_SLOTS
        programs.TURNS.limit = settings.XPLANE_PROGRAM_SLOTS
        tasks.queue_worker = QueueWorker(
            client,
            Queue(redis),
            loaded.controllers,
            slots=slots,
            on_stuck=on_stuck,
            redact=redact_error,
        )
    celery = _start_celery(stop)
    if tasks.queue_worker:
        tasks.queue_worker.start()
    heartbeat.announce(redis, "worker", _status, stop)
    log.info(
        "working", controllers=settings.XPLANE_CONTROLLERS, actions=clusters.actions_possible()
    )
    while not stop.wait(ADVANCE_EVERY):
        _advance_actions()

    crashed = not celery.is_alive()
    state.should_stop = 0  # type: ignore[assignment]  # Celery's way to ask for a warm shutdown
    if tasks.queue_worker:
        tasks.queue_worker.stop()
    celery.join(ACTION_GRACE)
    _exit_or_restart(restart=stuck.is_set(), code=int(crashed))


def _status() -> dict[str, Any]:
    reconciling = tasks.queue_worker.status() if tasks.queue_worker else {}
    return {"controllers": settings.XPLANE_CONTROLLERS, **reconciling}


def _start_celery(stop: threading.Event) -> threading.Thread:
    """Starts Celery on a thread, since its signal handler would wait for a hung reconcile."""
    # A worker leaves alone the messages for work that is switched off in it.
    queues = {
        "reconcile": settings.XPLANE_CONTROLLERS,
        "actions": clusters.actions_possible(),
        "notifications": settings.XPLANE_NOTIFICATIONS,
    }
    worker = current_app.WorkController(
        pool_cls=Pool,
        concurrency=settings.XPLANE_WORKER_SLOTS,
        queues=[name for name, is_on in queues.items() if is_on] or ["idle"],
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )

    def consume() -> None:
        try:
            worker.start()
        finally:
            stop.set()

    thread = threading.Thread(target=consume, name="celery", daemon=True)
    thread.start()
    return thread


def _advance_actions() -> None:
    """Wakes the task that continues actions, in case an action's message or worker was lost."""
    if clusters.actions_possible():
        with suppress(OperationalError, RedisError):  # Celery reports the outage already
            current_app.send_task(ADVANCE_ACTIONS, expires=60)


def _exit_or_restart(*, restart: bool, code: int) -> NoReturn:
    processes.kill(processes.descendants(os.getpid()))  # subprocesses that reconciles started
    if restart:
        log.warning("starting afresh, to end a pass that is stuck")
        logging.shutdown()
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    shutdown.exit_at_once(code)
