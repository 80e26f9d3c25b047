"""A file in which the start and end of every reconcile, and every signal, is written at once.

The journal does not use Redis, because it checks the queue's promise of one reconcile per key.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import getpid
from pathlib import Path
from typing import Literal

from reconcilers.runtime.queue import LEASE

Event = Literal["start", "end", "gone", "freeze", "thaw"]

_LEASED_BEFORE = 3.0
"""A worker can be frozen between taking a key and writing that its reconcile has started."""


@dataclass
class Reconcile:
    pid: int
    key: str
    start: float
    end: float = math.inf
    killed: bool = False
    frozen_past_lease: bool = False


@dataclass(frozen=True)
class Journal:
    path: Path

    def write(self, event: Event, pid: int, run: str = "-", key: str = "-") -> None:
        # One short append is indivisible, and the monotonic clock is the same in every process.
        with self.path.open("ab", buffering=0) as file:
            file.write(f"{time.monotonic()} {event} {pid} {run} {key}\n".encode())

    @contextmanager
    def trace(self, span: str, about: Mapping[str, str]) -> Iterator[None]:
        if span != "reconciler.reconcile":
            yield
            return
        key = "/".join(about[part] for part in ("controller", "namespace", "name"))
        self.write("start", getpid(), about["run"], key)
        try:
            yield
        finally:
            self.write("end", getpid(), about["run"], key)

    def reconciles(self) -> list[Reconcile]:
        """Every reconcile so far, in the order of their starts."""
        processes: defaultdict[str, _Process] = defaultdict(_Process)
        for line in self.path.read_text().split("\n")[:-1]:
            at, event, pid, run, key = line.split(" ")
            processes[pid].replay(float(at), event, int(pid), run, key)
        found = [each for process in processes.values() for each in process.reconciles.values()]
        return sorted(found, key=lambda each: each.start)


@dataclass
class _Process:
    reconciles: dict[str, Reconcile] = field(default_factory=dict)
    frozen_at: float = 0.0
    woke_late_at: float = -math.inf

    def replay(self, at: float, event: str, pid: int, run: str, key: str) -> None:
        if event == "start":
            is_late = at - self.woke_late_at < _LEASED_BEFORE
            self.reconciles[run] = Reconcile(pid, key, at, frozen_past_lease=is_late)
        elif event == "end":
            self.reconciles[run].end = at
        elif event == "gone":
            for each in self._running():
                each.end, each.killed = at, True
        elif event == "freeze":
            self.frozen_at = at
        elif at - self.frozen_at >= LEASE:
            self.woke_late_at = at
            for each in self._running():
                each.frozen_past_lease = True

    def _running(self) -> list[Reconcile]:
        return [each for each in self.reconciles.values() if each.end == math.inf]


def overlaps(reconciles: list[Reconcile]) -> Iterator[tuple[Reconcile, Reconcile]]:
    """Each pair of reconciles of one key that ran at the same time."""
    running: defaultdict[str, list[Reconcile]] = defaultdict(list)
    for later in reconciles:
        earlier = [each for each in running[later.key] if each.end > later.start]
        yield from ((each, later) for each in earlier)
        running[later.key] = [*earlier, later]
