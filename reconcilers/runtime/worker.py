"""The worker: takes a key, reconciles it, renews its lease, and reports the outcome to the queue.

`drain` reconciles on a second thread, and goes on with a new thread when a reconcile is slow, so a
reconcile that hangs blocks only its own key. Each reconciler interrupts its plug-in's code at the
timeout. As a last resort, `on_stuck` asks for a new process: when a reconcile still does not end,
or when too many interrupted threads stay blocked.
"""

import contextvars
import threading
import time
import traceback
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import structlog
from redis import RedisError

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.kube.events import Recorder
from reconcilers.runtime import interruption
from reconcilers.runtime.controller import (
    Controller,
    Done,
    Outcome,
    ReconcileContext,
    ReconcileExpiredError,
    RequeueAfter,
    Retry,
    Stopwatch,
)
from reconcilers.runtime.queue import BACKGROUND, FOLLOW_UP, Add, HistoryRecord, Lease, Queue
from reconcilers.runtime.registry import ControllerRegistry
from reconcilers.runtime.reporter import Reporter
from reconcilers.runtime.stats import ReconcileStats
from reconcilers.telemetry import metrics, notes, spans

log = structlog.get_logger(__name__)

DRAIN_TIME = 10.0
SLOW_AFTER = 2.0
MAX_SLOW = 32
"""With this many slow reconciles of one controller, a worker takes no more of its keys."""
MAX_BLOCKED = 256
"""The limit on interrupted threads that never end. Each may hold one of the process's sockets."""
SOON = 0.025
HEAD_START = 0.05
"""Seconds for which the reconcile of a change runs alone, before polls start beside it."""
POLL_RATE = 200
"""Background reconciles that write nothing are limited to this many a second."""
RETRIES_BEFORE_POLLS = 3
"""Further retries of background work wait among the polls, which they could otherwise starve."""


@dataclass(eq=False)
class RunningReconcile:
    """A reconcile that holds a lease, and the clocks that say when it is slow or stuck."""

    controller: Controller
    lease: Lease
    started: float
    leased_until: float
    timed_out: bool = False
    ended: threading.Event = field(default_factory=threading.Event)
    waiting: Stopwatch = field(default_factory=Stopwatch)
    stats: ReconcileStats = field(init=False)
    _was_slow: bool = False

    def __post_init__(self) -> None:
        self.stats = ReconcileStats(self.controller, self.lease)

    @property
    def slow(self) -> bool:
        """Whether the reconcile has given up its slot for taking too long. This is never undone."""
        if self.slow_in() <= 0:
            self._was_slow = True
        return self._was_slow

    def slow_in(self) -> float:
        # Answered requests do not count, or a busy API server would make every reconcile slow, and
        # be sent more reconciles at once the busier it got.
        return self.started + self.stats.cluster_seconds + SLOW_AFTER - time.monotonic()

    @property
    def stuck(self) -> bool:
        grace = max(self.controller.timeout / 3, 3 * interruption.CLEAN_UP_TIME)
        return time.monotonic() > self.times_out() + grace

    def times_out(self) -> float:
        return self.started + self.waiting.seconds() + self.controller.timeout

    def deadline(self) -> float:
        return min(self.leased_until, self.times_out())


@dataclass
class _WorkerThread:
    """A thread that reconciles one key after another, and takes no key after `until`."""

    current: RunningReconcile
    until: float
    over: threading.Event = field(default_factory=threading.Event)

    def ends_without_a_slow_reconcile(self) -> bool:
        while not self.over.wait(self.current.slow_in()):
            if self.current.slow:
                return False
        return True


class QueueWorker:
    """Reconciles queued keys in one worker process. Up to `slots` threads may call `drain` at once.

    `redact` masks each error before the error is stored in an object's history.
    """

    def __init__(
        self,
        client: Client,
        queue: Queue,
        controllers: Sequence[Controller],
        *,
        slots: int,
        on_stuck: Callable[[], None],
        redact: notes.Redact | None = None,
    ) -> None:
        self._client = client
        self._queue = queue
        self._registry = ControllerRegistry(client, controllers)
        self._slots = slots
        self._on_stuck = on_stuck
        self._redact = redact
        self._reporter = Reporter(queue, client.context)
        self._id = uuid.uuid4().hex
        self._running: set[RunningReconcile] = set()
        self._pacing = threading.Lock()
        self._next_turn = 0.0
        self._stopping = threading.Event()
        self._stopped = threading.Event()

    def start(self) -> None:
        self._registry.start()
        threading.Thread(target=self._renew_leases, name="leases", daemon=True).start()

    def stop(self, grace: float = 30.0) -> None:
        """Takes no more keys, and waits for the reconciles that are still within their timeout. The
        leases of the other reconciles expire."""
        self._stopping.set()
        self._heartbeat()
        end = time.monotonic() + grace
        for running in list(self._running):
            own_end = min(end, running.times_out())
            running.ended.wait(max(own_end - time.monotonic(), 0))
        self._stopped.set()
        self._registry.stop()
        self._reporter.send(self._registry.current().values())

    def status(self) -> dict[str, Any]:
        return {
            "cluster": self._client.context,
            "serves": list(self._registry.current()),
            "slots": self._slots,
            "running": len(self._running),
        }

    def drain(self) -> None:
        """Runs due keys, one after another, until none is left or its time is up."""
        end = time.monotonic() + DRAIN_TIME
        take = partial(self._queue.take, woken=True)
        while running := self._take(take, end):
            thread = _WorkerThread(running, end)
            threading.Thread(target=self._work, args=(thread,), daemon=True).start()
            if thread.ends_without_a_slow_reconcile():
                return
            thread.until = 0
            self._heartbeat()
            take = partial(self._queue.take, woken=False)

    def _take(
        self, ask: Callable[[list[str]], Lease | None], until: float
    ) -> RunningReconcile | None:
        """Leases a key through `ask`, which gets the names of the controllers that may run."""
        slow = Counter(each.controller.name for each in list(self._running) if each.slow)
        # Read the clock first, so that the lease ends here no later than in Redis.
        now = time.monotonic()
        controllers = (
            self._registry.current() if now < until and not self._stopping.is_set() else {}
        )
        try:
            lease = ask([name for name in controllers if slow[name] < MAX_SLOW])
        except RedisError as error:
            log.warning("cannot use the queue, so a key may run again", error=str(error))
            return None
        if lease is None:
            return None
        running = RunningReconcile(
            controllers[lease.item.controller], lease, now, now + self._queue.lease
        )
        running.stats.notes.redact = self._redact
        self._running.add(running)
        return running

    def _work(self, thread: _WorkerThread) -> None:
        try:
            # An empty context each time, so that no reconcile sees what an earlier one bound.
            while following := contextvars.Context().run(self._run, thread):
                thread.current = following
        finally:
            thread.over.set()

    def _run(self, thread: _WorkerThread) -> RunningReconcile | None:
        """Runs the thread's current reconcile, and returns the next one."""
        running, lease = thread.current, thread.current.lease
        structlog.contextvars.bind_contextvars(
            controller=lease.item.controller, key=str(lease.item.key), run=lease.run
        )
        try:
            if lease.is_background:
                self._yield_to_changes()
            outcome = self._reconcile(running)
            trace = self._close(running, outcome)
            if lease.is_background and not running.stats.wrote:
                self._limit_poll_rate()
            self._running.discard(running)
            again, failed = _again(running, outcome), isinstance(outcome, Retry)
            written = () if failed else running.stats.written
            finish = partial(
                self._queue.finish, lease, again, failed=failed, trace=trace, written=written
            )
            return self._take(finish, thread.until)
        finally:
            self._running.discard(running)
            running.ended.set()

    def _yield_to_changes(self) -> None:
        """Delays a poll while the reconciles of changes have their `HEAD_START`. Threads share one
        interpreter, so those reconciles would otherwise wait behind polls after every request."""
        for other in list(self._running):
            if not other.lease.is_background:
                other.ended.wait(other.started + HEAD_START - time.monotonic())

    def _limit_poll_rate(self) -> None:
        """Limits polls to `POLL_RATE`, to leave CPU for changes, here and in the API server."""
        with self._pacing:
            turn = max(self._next_turn, time.monotonic())
            self._next_turn = turn + 1 / POLL_RATE
        self._stopping.wait(turn - time.monotonic())

    def _reconcile(self, running: RunningReconcile) -> Outcome:
        stats, lease = running.stats, running.lease
        if not self._client.covers(lease.item.key.namespace):
            return Done()  # queued before the namespaces were narrowed
        client = stats.instrument(self._client.until(running.deadline))
        events = Recorder(client, running.controller.name)
        try:
            context = ReconcileContext(
                lease.item.key, client, events, running.deadline, lease.new_version, running.waiting
            )
            with notes.taking(stats.notes), _span(running):
                return running.controller.reconcile(context)
        except ConflictError:
            return Retry(soon=True)
        except (KubeError, ReconcileExpiredError) as error:
            stats.notes.error = str(error) or type(error).__name__
            log.warning("pass failed", error=stats.notes.blanked(stats.notes.error))
        except Exception as error:
            # An unexpected exception's text could hold anything, so it goes only to the log.
            stats.notes.error = f"crashed with {type(error).__name__}: see the worker's log"
            stats.crashed = True
            log.error("pass crashed", exception=stats.notes.blanked(traceback.format_exc()))
        return Retry()

    def _close(self, running: RunningReconcile, outcome: Outcome) -> HistoryRecord | None:
        seconds = time.monotonic() - running.started
        try:
            _count_timeout(running)
            trace = running.stats.close(outcome, seconds)
        except Exception:
            log.exception("cannot account for the pass")
            return None
        log.debug("pass ended", result=trace.entry["result"], seconds=trace.entry["seconds"])
        return trace

    def _renew_leases(self) -> None:
        while True:
            self._heartbeat()
            self._check_for_stuck()
            self._reporter.send(self._registry.current().values())
            if self._stopped.wait(self._queue.lease / 10):
                return

    def _heartbeat(self) -> None:
        now = time.monotonic()
        # A reconcile that has outlived its lease stays expired: its key may have run since.
        leased = [each for each in list(self._running) if each.leased_until > now]
        slots = 0 if self._stopping.is_set() else self._slots + sum(each.slow for each in leased)
        with suppress(RedisError):  # if it lasts, the leases run out here as they do there
            kept = self._queue.heartbeat(self._id, slots, [each.lease for each in leased])
            for running in leased:
                running.leased_until = now + self._queue.lease if running.lease.token in kept else 0

    def _check_for_stuck(self) -> None:
        for running in list(self._running):
            _count_timeout(running)
            if running.stuck:
                self._request_restart(
                    "a pass is stuck past its timeout", item=str(running.lease.item)
                )
        if (blocked := interruption.blocked_threads()) >= MAX_BLOCKED:
            self._request_restart("too many interrupted threads are still blocked", threads=blocked)

    def _request_restart(self, why: str, **details: object) -> None:
        if not self._stopping.is_set():
            log.error(why, **details)
            self._stopping.set()
            self._on_stuck()


def _span(running: RunningReconcile) -> AbstractContextManager[None]:
    query, lease = running.controller.query, running.lease
    return spans.span(
        "reconciler.reconcile",
        controller=lease.item.controller,
        api_version=query.kind.api_version if query else "",
        kind=query.kind.kind if query else "",
        namespace=lease.item.key.namespace,
        name=lease.item.key.name,
        run=lease.run,
    )


def _count_timeout(running: RunningReconcile) -> None:
    """Counts a timeout once. Also called during the reconcile, since one that hangs never ends."""
    if not running.timed_out and time.monotonic() >= running.times_out():
        running.timed_out = True
        metrics.TIMEOUTS.add(running.controller.name)


def _again(running: RunningReconcile, outcome: Outcome) -> Add | None:
    match outcome:
        case Done():
            return None
        case RequeueAfter(seconds):
            return Add(seconds, BACKGROUND)
        case Retry(soon):
            first, cap = running.controller.backoff
            delay = (min(first, SOON) if soon else first) * 2 ** min(running.lease.failures, 30)
            return Add(min(delay, cap), _retry_priority(running))


def _retry_priority(running: RunningReconcile) -> int:
    lease = running.lease
    if lease.is_background and lease.failures >= RETRIES_BEFORE_POLLS:
        return BACKGROUND
    return min(lease.priority, FOLLOW_UP) if running.stats.notes.error else lease.priority
