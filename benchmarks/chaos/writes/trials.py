"""An undisturbed life of a scenario, and then one for each fault at each of its writes."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import zip_longest

from benchmarks.chaos.writes.faults import Fault, Saboteur, Write
from benchmarks.chaos.writes.scenarios import Scenario
from benchmarks.chaos.writes.stage import CREATE, DELETE, Plane, Stage, WrongError
from benchmarks.chaos.writes.state import REFUSED
from reconcilers.testing import eventually

_AT_ONCE = 4
_COLLECTION_SECONDS = 10
_ENOUGH = 5
"""After this many failures of one scenario under one fault, more would only take time."""


@dataclass(frozen=True)
class Baseline:
    scenario: Scenario
    writes: list[Write]
    created: Counter[str]
    deleted: Counter[str]


@dataclass
class Tally:
    tried: Counter[str] = field(default_factory=Counter)
    """Points that were really struck, by loop."""
    failures: list[str] = field(default_factory=list)


def undisturbed(plane: Plane, scenario: Scenario) -> Baseline:
    """Checked itself, as far as it can be: equal runs could all be equally wrong."""
    stage, witness = Stage(plane, scenario), Saboteur(Fault.AFTER, set())
    before = stage.state()
    stage.create(witness)
    created = stage.state()
    if not stage.is_ready() or any(REFUSED in line for line in created):
        raise WrongError(f"with no fault, it ends as {sorted(created)}")
    stage.delete(witness)
    eventually(lambda: _compare(stage.state(), before))
    writes = [write for write in witness.writes if write.kind in scenario.loops]
    return Baseline(scenario, writes, created, before)


def disturb(
    plane: Plane,
    baselines: Iterable[Baseline],
    faults: Sequence[Fault] = tuple(Fault),
    choose: Callable[[list[Write]], list[Write]] = list,
) -> Tally:
    jobs = [(each, fault, _lives(each, fault, choose)) for each in baselines for fault in faults]
    total = Tally()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for tally in pool.map(lambda job: _try_each(plane, *job), jobs):
            total.tried += tally.tried
            total.failures += tally.failures
    return total


def some(count: int, seed: int) -> Callable[[list[Write]], list[Write]]:
    chance = random.Random(seed)
    return lambda writes: chance.sample(writes, min(count, len(writes)))


def _lives(
    baseline: Baseline, fault: Fault, choose: Callable[[list[Write]], list[Write]]
) -> list[set[Write]]:
    """A create that ends in the right state leaves no trace, so its deletion can be struck too."""
    phases = [CREATE] if fault is Fault.ABANDONED else [CREATE, DELETE]
    chosen = [choose([w for w in baseline.writes if w.phase == phase]) for phase in phases]
    return [set(filter(None, pair)) for pair in zip_longest(*chosen)]


def _try_each(plane: Plane, baseline: Baseline, fault: Fault, lives: list[set[Write]]) -> Tally:
    tally, stage = Tally(), None
    for targets in lives:
        stage = stage or Stage(plane, baseline.scenario)
        saboteur = Saboteur(fault, set(targets))
        try:
            _live(stage, baseline, saboteur)
        except (WrongError, AssertionError) as error:
            struck = " and ".join(map(str, sorted(targets - saboteur.targets))) or "nothing"
            tally.failures.append(f"After {fault} {struck}: {error}")
            stage = None  # what it left would fail the next life too
        tally.tried.update(baseline.scenario.loops[w.kind] for w in targets - saboteur.targets)
        if len(tally.failures) == _ENOUGH:
            break
    return tally


def _live(stage: Stage, baseline: Baseline, saboteur: Saboteur) -> None:
    stage.create(saboteur)
    if saboteur.fault is not Fault.ABANDONED:
        _compare(stage.state(), baseline.created)
    stage.delete(saboteur)
    eventually(lambda: _compare(stage.state(), baseline.deleted), _COLLECTION_SECONDS)
    if saboteur.targets:
        raise WrongError(f"it never came to {min(saboteur.targets)}")


def _compare(found: Counter[str], expected: Counter[str]) -> bool:
    if found != expected:
        extra, missing = sorted(found - expected), sorted(expected - found)
        raise AssertionError(f"it has {extra[:4]}, and lacks {missing[:4]}")
    return True
