"""Injects a schedule's faults. Signals go by id, and only to the installation's own processes."""

import math
import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager

from redis import Redis

from benchmarks.chaos.installation import ROLES, Installation
from benchmarks.chaos.schedule import DISPATCHERS, LEADER, WORKERS, Fault
from xplane_admin.sandbox.children import ChildProcess

THROTTLED = 20_000
"""Bytes a second."""
_AWAIT_RECONCILE_SECONDS = 3


class FaultInjector:
    def __init__(self, installation: Installation, stop: threading.Event) -> None:
        self._installation = installation
        self._supervisor = installation.supervisor
        self._journal = installation.journal
        self._stop = stop
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self.exits: list[str] = []
        """The roles that ended without being asked to."""

    def run(self, schedule: Sequence[Fault]) -> None:
        """Returns when the last fault is over, and every server is back."""
        began = time.monotonic()
        with ThreadPoolExecutor(max(len(schedule), 1)) as threads:
            for injected in [threads.submit(self._inject, fault, began) for fault in schedule]:
                injected.result()

    def restart_exited(self) -> None:
        """Restarts roles that have died by themselves, as production would."""
        for name in ROLES:
            if self._locks[name].acquire(blocking=False):
                child = self._supervisor.child(name)
                if child.status is not None:
                    self.exits.append(f"{name} {child.ending()}")
                    self._end(child)
                    child.start()
                self._locks[name].release()

    def _inject(self, fault: Fault, began: float) -> None:
        if self._stop.wait(began + fault.at - time.monotonic()):
            return
        target = self._leader() if fault.target == LEADER else fault.target
        with self._locks[target]:
            if target in WORKERS:
                self._await_reconcile(self._supervisor.child(target).pid)
            self._supervisor.report(f"{time.strftime('%T', time.gmtime())} {fault}")
            with self._in_effect(fault, target):
                self._stop.wait(fault.seconds)

    def _in_effect(self, fault: Fault, target: str) -> AbstractContextManager[None]:
        match fault.verb:
            case "kill" | "restart":
                child = self._supervisor.child(target)
                return self._down(child, gracefully=fault.verb == "restart")
            case "freeze":
                return self._frozen(self._supervisor.child(target))
            case "wipe":
                return self._wiped()
            case _:
                return self._network_fault(fault)

    @contextmanager
    def _down(self, child: ChildProcess, *, gracefully: bool) -> Iterator[None]:
        if gracefully:
            child.ask_to_stop()
            child.finish(time.monotonic())
        self._end(child)
        yield
        child.start()
        self._supervisor.wait_ready(child.program.name)

    def _end(self, child: ChildProcess) -> None:
        if child.status is None:
            os.kill(child.pid, signal.SIGKILL)
        child.finish(asked=0)
        self._journal.write("gone", child.pid)

    @contextmanager
    def _frozen(self, child: ChildProcess) -> Iterator[None]:
        if child.status is not None:  # its id is no longer ours to signal
            child.start()
        os.kill(child.pid, signal.SIGSTOP)
        self._journal.write("freeze", child.pid)
        try:
            yield
        finally:
            self._journal.write("thaw", child.pid)
            os.kill(child.pid, signal.SIGCONT)

    @contextmanager
    def _wiped(self) -> Iterator[None]:
        with Redis.from_url(self._installation.servers.storage.redis.url()) as redis:
            redis.flushall()
        yield

    @contextmanager
    def _network_fault(self, fault: Fault) -> Iterator[None]:
        proxy = self._installation.proxies[fault.target]
        if fault.verb == "throttle":
            proxy.throttle(THROTTLED)
        else:
            (proxy.cut if fault.verb == "cut" else proxy.stall)()
        try:
            yield
        finally:
            proxy.restore()

    def _await_reconcile(self, pid: int) -> None:
        """Waits briefly for the worker to be busy: a fault in an idle one would show little."""
        end = time.monotonic() + _AWAIT_RECONCILE_SECONDS
        while time.monotonic() < end and not self._stop.wait(0.05):
            if any(each.pid == pid and each.end == math.inf for each in self._journal.reconciles()):
                return

    def _leader(self) -> str:
        """The dispatcher that last logged that it leads. Logs work while the API server is down."""

        def last_led(name: str) -> str:
            lines = self._supervisor.child(name).log.read_text().splitlines()
            return max((line for line in lines if "] leading" in line), default="")

        return max(DISPATCHERS, key=last_led)
