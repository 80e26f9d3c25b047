"""Counters and histograms. No label may hold an object's name.

The totals are in Redis. A process holds only what it has counted since its last report.
"""

import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from reconcilers.resource import conditions
from reconcilers.resource.keys import Kind, Object
from reconcilers.telemetry.spans import span

SEPARATOR = "|"
"""Joins a metric's name, its labels' values, and for a histogram its bucket or `sum`."""

_lock = threading.Lock()
_unsent: defaultdict[str, float] = defaultdict(float)


@dataclass(frozen=True)
class Counter:
    name: str
    about: str
    labels: tuple[str, ...] = ("controller",)

    def add(self, *labels: str) -> None:
        with _lock:
            _unsent[SEPARATOR.join((self.name, *labels))] += 1


@dataclass(frozen=True)
class Histogram:
    name: str
    about: str
    buckets: tuple[float, ...]
    labels: tuple[str, ...] = ("controller",)

    def observe(self, *labels: str, seconds: float) -> None:
        seconds = max(seconds, 0)  # it may be the difference of two machines' clocks
        index = bisect_left(self.buckets, seconds)
        bound = self.buckets[index] if index < len(self.buckets) else "inf"
        series = SEPARATOR.join((self.name, *labels, ""))
        with _lock:
            _unsent[f"{series}{bound}"] += 1
            _unsent[f"{series}sum"] += seconds


def take_unsent() -> dict[str, float]:
    with _lock:
        taken = dict(_unsent)
        _unsent.clear()
    return taken


def gvk(kind: Kind) -> str:
    """The value of the `gvk` label, in the format that Go prints."""
    return f"{kind.group}/{kind.version}, Kind={kind.kind}"


@contextmanager
def watching(kind: Kind) -> Iterator[None]:
    """Times and traces one list and watch, from its start until its stream ends."""
    started, result = time.monotonic(), "error"
    try:
        with span("watcher.watch", api_version=kind.api_version, kind=kind.kind):
            yield
        result = "success"
    finally:
        WATCH_TIME.observe(gvk(kind), result, seconds=time.monotonic() - started)


_SHORT = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_LONG = (1, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_RUNTIME = "controller_runtime_"
_MANAGED = "crossplane_managed_resource_"

RECONCILES = Counter(f"{_RUNTIME}reconcile_total", "Passes.", ("controller", "result"))
ERRORS = Counter(f"{_RUNTIME}reconcile_errors_total", "Passes that failed.")
TERMINAL = Counter(f"{_RUNTIME}terminal_reconcile_errors_total", "Failures that are not retried.")
PANICS = Counter(f"{_RUNTIME}reconcile_panics_total", "Passes ended by an unexpected exception.")
TIMEOUTS = Counter(f"{_RUNTIME}reconcile_timeouts_total", "Passes that outlasted their timeout.")
RECONCILE_TIME = Histogram(f"{_RUNTIME}reconcile_time_seconds", "How long passes took.", _SHORT)

ADDS = Counter("workqueue_adds_total", "Keys that came due.")  # queue.lua adds to it
RETRIES = Counter("workqueue_retries_total", "Keys put back with a backoff.")
QUEUE_TIME = Histogram("workqueue_queue_duration_seconds", "From due to taken.", _SHORT)
WORK_TIME = Histogram("workqueue_work_duration_seconds", "How long keys were held.", _SHORT)

WATCH_TIME = Histogram(
    "xplane_watch_duration_seconds", "How long watches lasted.", _LONG, ("gvk", "result")
)


def _managed(name: str, about: str) -> Histogram:
    return Histogram(f"{_MANAGED}{name}_seconds", about, _LONG, ("gvk",))


FIRST_RECONCILE = _managed("first_time_to_reconcile", "From creation to the first pass.")
FIRST_READY = _managed("first_time_to_readiness", "From creation to being Ready.")
DELETION = _managed("deletion", "From the request to delete until the finalizer is removed.")
DRIFT = _managed("drift", "From last being seen in sync to a corrective update.")

MANAGED_GAUGES: Mapping[str, Callable[[Object], bool]] = {
    f"{_MANAGED}exists": lambda obj: True,
    f"{_MANAGED}ready": lambda obj: conditions.is_true(obj, conditions.READY),
    f"{_MANAGED}synced": lambda obj: conditions.is_true(obj, conditions.SYNCED),
}

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Counter | Histogram))
