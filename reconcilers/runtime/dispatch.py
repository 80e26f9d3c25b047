"""The dispatcher: while it leads, it queues the keys that watches find, and wakes workers."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import structlog
from redis import RedisError

from reconcilers.kube.client import Client
from reconcilers.kube.lease import Elector, Term
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.engine import Engine
from reconcilers.runtime.ownership import OwnedKinds
from reconcilers.runtime.queue import Add, Queue, QueueItem
from reconcilers.runtime.registry import ControllerRegistry

log = structlog.get_logger(__name__)

TICK = 0.1
BATCH = 500


class Dispatcher:
    """Competes for the Lease, and feeds the queue while it leads.

    `wake` asks one slot on any worker to take keys from the queue. A lost wake is harmless.
    """

    def __init__(
        self,
        client: Client,
        queue: Queue,
        controllers: Sequence[Controller],
        *,
        elector: Elector,
        wake: Callable[[], object],
    ) -> None:
        self._client = client
        self._queue = queue
        self._controllers = controllers
        self._elector = elector
        self._wake = wake
        self._leading: _Leader | None = None

    def run(self, stop: threading.Event) -> None:
        # Before leading, so that the waits for the Lease and for lost reconciles overlap.
        with suppress(RedisError):
            self._queue.prepare()
        self._elector.run(lambda term: self._lead(term, stop), stop)

    def status(self) -> dict[str, Any]:
        """Whether this process leads, and what is wrong. Safe to call from any thread."""
        leading = self._leading
        errors = {"lease": self._elector.error, **(leading.errors() if leading else {})}
        return {
            "leading": leading is not None,
            "controllers": leading.engine.running() if leading else [],
            "gauges": leading.engine.gauges() if leading else {},
            "errors": {part: error for part, error in errors.items() if error},
        }

    def _lead(self, term: Term, stop: threading.Event) -> None:
        self._leading = leading = _Leader(self._client, self._queue, self._controllers, term)
        try:
            while term.active and not stop.is_set():
                leading.step(self._wake)
                leading.changed.wait(TICK)
        finally:
            self._leading = None
            leading.close()


class _Leader:
    """The watches and state of one term as leader."""

    def __init__(
        self, client: Client, queue: Queue, controllers: Sequence[Controller], term: Term
    ) -> None:
        self.changed = threading.Event()
        self.engine = Engine(client, self.changed.set)
        self._queue = queue
        self._registry = ControllerRegistry(client, controllers)
        self._term = term
        # Without an earlier leader no reconcile was ever started, so there is none to wait for.
        self._never_used = term.number == 0
        self._unsent: dict[QueueItem, Add] = {}
        self._refusals: dict[str, str] = {}
        self._queue_error = ""
        self._owned = OwnedKinds(client, self.changed.set)
        self._owned.watch.start()
        self._registry.start()

    def step(self, wake: Callable[[], object]) -> None:
        self.changed.clear()
        if not self._owned.listed.is_set():
            return
        self._start_and_stop()
        try:
            for _ in range(self._tick()):
                wake()
        except Exception as error:  # the queue's Redis errors, and whatever the broker raises
            if not self._queue_error:
                log.warning("cannot use the queue", error=str(error))
            self._queue_error = str(error)
            time.sleep(TICK)  # even if there are more changes
        else:
            self._queue_error = ""

    def errors(self) -> dict[str, str]:
        return {
            "queue": self._queue_error,
            "crds": self._owned.error,
            **self._refusals,
            **{name: self.engine.error(name) for name in self.engine.running()},
        }

    def close(self) -> None:
        self._owned.watch.stop()
        self._registry.stop()
        self._stop_all()

    def _start_and_stop(self) -> None:
        controllers = self._registry.current()
        for name in self._refusals.keys() - controllers.keys():
            log.info("stopped", controller=name)
            self.engine.stop(name)
            self._refusals = {other: why for other, why in self._refusals.items() if other != name}
        for controller in controllers.values():
            refusal = self._owned.refusal(controller)
            if refusal != self._refusals.get(controller.name):
                self._refusals = {**self._refusals, controller.name: refusal}
                if refusal:
                    log.warning("not running", controller=controller.name, why=refusal)
                else:
                    log.info("running", controller=controller.name)
            if refusal:
                self.engine.stop(controller.name)
            else:
                self.engine.start(controller)

    def _tick(self) -> int:
        if self._never_used:
            self._queue.prepare(never_used=True)
            self._never_used = False
        # While Redis is away, keys go on merging in the engine, which bounds the memory they take.
        self._unsent = self._unsent or self.engine.take(BATCH)
        tick = self._queue.tick(self._term.number, self.engine.running(), self._unsent)
        if tick.deposed:
            return 0
        self._unsent = {}
        if tick.lost:
            log.warning("Redis lost the queue: refilling it, to resume after one lease")
            self._stop_all()  # the next step starts them again, with fresh lists
        return tick.wakes

    def _stop_all(self) -> None:
        for name in self.engine.running():
            self.engine.stop(name)
