"""Runs a scenario once undisturbed, and then once for each fault at each of its writes."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import zip_longest

from benchmarks.chaos.writes.faults import Fault, Injector, Write
from benchmarks.chaos.writes.harness import (
    CREATE,
    DELETE,
    ControlPlane,
    ScenarioRunner,
    WrongStateError,
)
from benchmarks.chaos.writes.scenarios import Scenario
from benchmarks.chaos.writes.state import REFUSED
from reconcilers.testing import eventually

_THREADS = 4
_COLLECTION_SECONDS = 10
_MAX_FAILURES = 5
"""After this many failures of one scenario under one fault, more would only take time."""


@dataclass(frozen=True)
class Baseline:
    scenario: Scenario
    writes: list[Write]
    created: Counter[str]
    deleted: Counter[str]


@dataclass
class Results:
    tried: Counter[str] = field(default_factory=Counter)
    """The points at which a fault was really injected, by reconciler."""
    failures: list[str] = field(default_factory=list)


def run_baseline(plane: ControlPlane, scenario: Scenario) -> Baseline:
    """The run with no fault. It is checked too, since equal runs could all be equally wrong."""
    runner, recorder = ScenarioRunner(plane, scenario), Injector(Fault.AFTER, set())
    before = runner.state()
    runner.create(recorder)
    created = runner.state()
    if not runner.is_ready() or any(REFUSED in line for line in created):
        raise WrongStateError(f"with no fault, it ends as {sorted(created)}")
    runner.delete(recorder)
    eventually(lambda: _compare(runner.state(), before))
    writes = [write for write in recorder.writes if write.kind in scenario.reconcilers]
    return Baseline(scenario, writes, created, before)


def run_with_faults(
    plane: ControlPlane,
    baselines: Iterable[Baseline],
    faults: Sequence[Fault] = tuple(Fault),
    choose: Callable[[list[Write]], list[Write]] = list,
) -> Results:
    jobs = [
        (each, fault, _plan_runs(each, fault, choose)) for each in baselines for fault in faults
    ]
    total = Results()
    with ThreadPoolExecutor(_THREADS) as pool:
        for results in pool.map(lambda job: _try_each(plane, *job), jobs):
            total.tried += results.tried
            total.failures += results.failures
    return total


def sample(count: int, seed: int) -> Callable[[list[Write]], list[Write]]:
    rng = random.Random(seed)
    return lambda writes: rng.sample(writes, min(count, len(writes)))


def _plan_runs(
    baseline: Baseline, fault: Fault, choose: Callable[[list[Write]], list[Write]]
) -> list[set[Write]]:
    """The writes to fail at in each run. A create that ends in the right state leaves no trace,
    so one run can have a fault in its delete too."""
    phases = [CREATE] if fault is Fault.ABANDONED else [CREATE, DELETE]
    chosen = [choose([w for w in baseline.writes if w.phase == phase]) for phase in phases]
    return [set(filter(None, pair)) for pair in zip_longest(*chosen)]


def _try_each(
    plane: ControlPlane, baseline: Baseline, fault: Fault, runs: list[set[Write]]
) -> Results:
    results, runner = Results(), None
    for targets in runs:
        runner = runner or ScenarioRunner(plane, baseline.scenario)
        injector = Injector(fault, set(targets))
        try:
            _create_and_delete(runner, baseline, injector)
        except (WrongStateError, AssertionError) as error:
            failed = " and ".join(map(str, sorted(targets - injector.targets))) or "nothing"
            results.failures.append(f"After {fault} {failed}: {error}")
            runner = None  # what it left would fail the next run too
        reached = targets - injector.targets
        results.tried.update(baseline.scenario.reconcilers[write.kind] for write in reached)
        if len(results.failures) == _MAX_FAILURES:
            break
    return results


def _create_and_delete(runner: ScenarioRunner, baseline: Baseline, injector: Injector) -> None:
    runner.create(injector)
    if injector.fault is not Fault.ABANDONED:
        _compare(runner.state(), baseline.created)
    runner.delete(injector)
    eventually(lambda: _compare(runner.state(), baseline.deleted), _COLLECTION_SECONDS)
    if injector.targets:
        raise WrongStateError(f"it never came to {min(injector.targets)}")


def _compare(found: Counter[str], expected: Counter[str]) -> bool:
    if found != expected:
        extra, missing = sorted(found - expected), sorted(expected - found)
        raise AssertionError(f"it has {extra[:4]}, and lacks {missing[:4]}")
    return True
