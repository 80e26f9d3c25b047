"""Ten times the objects; then one new object, on an idle queue and behind their resyncs."""

import random
import statistics
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import report, rig
from benchmarks.loops import trials
from benchmarks.loops.controllers import WIDGET
from benchmarks.loops.plane import Plane
from benchmarks.report import Figure
from benchmarks.speed import Options
from reconcilers.runtime import ownership

NEW_OBJECTS = 60
WARM_UP = 8


def measure(options: Options) -> Iterator[Figure]:
    few = options.scaled(250)
    done: dict[int, list[trials.Trial]] = {few: [], 10 * few: []}
    with rig.running() as servers:
        ownership.install(servers.client, list(WIDGET.crds()))
        plane = Plane(servers)

        def converge(count: int) -> float:
            done[count].append(trial := trials.converge(plane, count))
            return trial.seconds

        report.interleaved(options.rounds, {str(n): partial(converge, n) for n in done})
        yield from _growth(done)
        if options.rounds == 1:  # the backlog is the objects of two large trials
            converge(10 * few)
        settled = [trial.namespace for trial in done[10 * few][:2]]
        yield from _latency(plane, options.rounds, settled, 20 * few)


def _growth(done: dict[int, list[trials.Trial]]) -> Iterator[Figure]:
    seconds, memory = [], []
    for count, each in done.items():
        seconds.append(report.median(f"{count:,} objects to Ready", [t.seconds for t in each], "s"))
        memory.append(report.median(f"Memory at {count:,}", [t.megabytes for t in each], "MB"))
    few, many = done
    further = 1000 * (memory[1].value - memory[0].value) / (many - few)
    yield from seconds + memory
    for what, (small, large), note in (
        ("time", seconds, ""),
        ("memory", memory, f"{further:.1f} KB for each further object"),
    ):
        ratio = large.value / small.value
        yield Figure(f"Ten times the objects: {what}", ratio, "times", at_most=12, note=note)


def _latency(plane: Plane, rounds: int, settled: list[str], count: int) -> Iterator[Figure]:
    every: dict[bool, list[float]] = {False: [], True: []}
    rates = []

    def run(busy: bool) -> float:
        namespace = plane.namespace()
        with plane.trial("restless" if busy else "widgets", namespace, *(settled if busy else [])):
            plane.start("worker")
            plane.start("dispatch")
            plane.wait_for_workers()
            if busy:
                plane.until(lambda: _due(plane) > 0.95 * count, "the backlog")
            samples = _create_one_by_one(plane, namespace, backlog=count if busy else 0)
            if busy:
                rates.append(_passes_a_second(plane))
        every[busy] += samples
        return statistics.median(samples)

    medians = report.interleaved(rounds, {"idle": partial(run, False), "busy": partial(run, True)})
    idle = report.median("Create to Ready, median", medians["idle"], "ms")
    busy = report.median(f"Behind {count:,} resyncs, median", medians["busy"], "ms")
    yield idle
    yield Figure("Create to Ready, p95", report.p95(every[False]), "ms", at_most=100)
    yield busy
    yield Figure(f"Behind {count:,} resyncs, p95", report.p95(every[True]), "ms")
    yield Figure("Behind the backlog, against idle", busy.value / idle.value, "times", at_most=2)
    yield report.median("Resyncs done meanwhile", rates, "a second")


def _create_one_by_one(plane: Plane, namespace: str, *, backlog: int) -> list[float]:
    """Milliseconds from sending each object to seeing it ready."""
    pauses, samples = random.Random(0), []
    with plane.timing(WIDGET.kind, namespace) as stopwatch:
        for number in range(WARM_UP + NEW_OBJECTS):
            if (due := _due(plane)) < 0.9 * backlog:
                raise RuntimeError(f"only {due} of {backlog} resyncs were waiting")
            time.sleep(pauses.uniform(0.02, 0.06))  # out of step with any timer
            sent = time.monotonic()
            plane.create(WIDGET.kind, namespace, f"new-{number}", {"size": 1})
            samples.append(1000 * (stopwatch.wait(number + 1) - sent))
    return samples[WARM_UP:]


def _passes_a_second(plane: Plane) -> float:
    """Between two of the worker's reports."""
    marks = [(plane.passes(), time.monotonic())]
    for _ in range(2):
        plane.until(lambda: plane.passes() > marks[-1][0], "a report")
        marks.append((plane.passes(), time.monotonic()))
    _, (before, start), (after, end) = marks
    return (after - before) / (end - start)


def _due(plane: Plane) -> int:
    return sum(depth.due for depth in plane.depths())
