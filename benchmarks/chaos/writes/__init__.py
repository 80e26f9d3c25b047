"""A fault at every single write of a create and of a delete, in turn."""

import sys
import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.chaos.writes import guards, stage, trials
from benchmarks.chaos.writes.scenarios import SCENARIOS
from benchmarks.report import Figure


def measure() -> Iterator[Figure]:
    started = time.monotonic()
    with stage.plane() as plane:
        baselines = [trials.undisturbed(plane, each) for each in SCENARIOS.values()]
        print("Disturbing each write, which takes a few minutes", file=sys.stderr)
        tally = trials.disturb(plane, baselines)
        for failure in tally.failures:
            print(failure, file=sys.stderr)
        writes = Counter(each.scenario.loops[w.kind] for each in baselines for w in each.writes)
        for loop, count in writes.items():
            name, note = f"Points tried in the {loop} loop", f"at {count} writes"
            yield Figure(name, tally.tried[loop], at_least=3 * count, note=note)
        yield Figure("Runs that end unlike an undisturbed one", len(tally.failures), at_most=0)
        for name, guard in guards.GUARDS.items():
            yield Figure(f"Failures without {name}", len(guard.missed(plane)), at_least=1)
    yield Figure("Time", time.monotonic() - started, "s")
