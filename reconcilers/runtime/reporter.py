"""Sends a process's metrics to Redis, outside any reconcile."""

import threading
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress

from redis import RedisError

from reconcilers.runtime.controller import Controller
from reconcilers.runtime.queue import Queue, QueuedKind
from reconcilers.telemetry import metrics

EVERY = 2.0


class Reporter:
    def __init__(self, queue: Queue, cluster: str) -> None:
        self._queue = queue
        self._cluster = cluster
        self._id = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._number = 0
        self._batch: dict[str, float] | None = None

    def start(self, controllers: Sequence[Controller], stop: threading.Event) -> None:
        """Sends from a new thread, for a process that has no heartbeat to send from."""

        def repeat() -> None:
            self.send(controllers)
            while not stop.wait(EVERY):
                self.send(controllers)

        threading.Thread(target=repeat, name="metrics", daemon=True).start()

    def send(self, controllers: Iterable[Controller]) -> None:
        """Sends a batch. After a failure the batch is resent under its number, and counts once."""
        kinds = {c.name: self._kind_of(c) for c in controllers}
        with self._lock, suppress(RedisError):
            if self._batch is None:
                self._number, self._batch = self._number + 1, metrics.take_unsent()
            self._queue.report(self._id, self._number, self._batch, kinds)
            self._batch = None

    def _kind_of(self, controller: Controller) -> QueuedKind:
        if not controller.query:
            return QueuedKind(self._cluster, "", "", "")
        kind = controller.query.kind
        return QueuedKind(self._cluster, kind.group, kind.kind, metrics.gvk(kind))
