"""Times every contender in the same way: from outside, by a watch."""

import threading
import time
from collections.abc import Callable

from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Object

PATIENCE = 45.0
"""Seconds in which no object becomes ready, after which a run gives up."""


class Stopwatch:
    """An object is ready when it has a finalizer, and Ready and Synced are True."""

    def __init__(self, tend: Callable[[], None]) -> None:
        self.first_write = float("inf")
        self.ready_at: dict[str, float] = {}
        self.listed = threading.Event()
        self._tend = tend
        self._wanted = 0
        self._enough = threading.Event()

    def wait(self, count: int) -> float:
        """Until that many objects are ready. Returns when the last one became so."""
        self._wanted = count
        self._enough.clear()
        started = time.monotonic()
        while len(self.ready_at) < count:
            if self._enough.wait(1):
                continue
            self._tend()
            if time.monotonic() - max([started, *list(self.ready_at.values())]) > PATIENCE:
                raise TimeoutError(f"only {len(self.ready_at)} of {count} objects became ready")
        return max(self.ready_at.values())

    def changed(self, obj: Object, *, listed: bool) -> None:
        now = time.monotonic()
        if not meta.finalizers(obj):
            return
        self.first_write = min(self.first_write, now)
        if all(conditions.is_true(obj, each) for each in (conditions.READY, conditions.SYNCED)):
            self.ready_at.setdefault(obj["metadata"]["name"], now)
            if len(self.ready_at) == self._wanted:
                self._enough.set()

    def deleted(self, obj: Object) -> None:
        pass

    def synced(self) -> None:
        self.listed.set()

    def failed(self, error: Exception) -> None:
        """The watch logs it, and tries again."""
