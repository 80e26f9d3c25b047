"""A fault at every single write of a create and of a delete, in turn."""

import sys
import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.chaos.writes import guards, harness, trials
from benchmarks.chaos.writes.scenarios import SCENARIOS
from benchmarks.report import Figure


def measure() -> Iterator[Figure]:
    started = time.monotonic()
    with harness.control_plane() as plane:
        baselines = [trials.run_baseline(plane, each) for each in SCENARIOS.values()]
        print("Failing at each write, which takes a few minutes", file=sys.stderr)
        results = trials.run_with_faults(plane, baselines)
        for failure in results.failures:
            print(failure, file=sys.stderr)
        writes = Counter(
            each.scenario.reconcilers[w.kind] for each in baselines for w in each.writes
        )
        for reconciler, count in writes.items():
            name, note = f"Points tried in the {reconciler} reconciler", f"at {count} writes"
            yield Figure(name, results.tried[reconciler], at_least=3 * count, note=note)
        yield Figure("Runs that end unlike an undisturbed one", len(results.failures), at_most=0)
        for name, guard in guards.GUARDS.items():
            yield Figure(f"Failures without {name}", len(guard.failures_without(plane)), at_least=1)
    yield Figure("Time", time.monotonic() - started, "s")
