"""Claims come and go under a seeded schedule of faults, and must end as undisturbed ones do."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.chaos import checks, installation, journal, schedule, workload
from benchmarks.chaos.endstate import EndState
from benchmarks.chaos.faults import FaultInjector
from benchmarks.chaos.installation import Installation
from benchmarks.chaos.users import Users
from benchmarks.report import Figure

SETTLE_SECONDS = 120
_SET_UP_LATE = ("CompositionRevision ", "ConfigMap kube-system/")

Violations = dict[str, list[str]]
"""The broken promises, by the name of the figure that counts them."""


@dataclass(frozen=True)
class Baseline:
    state: EndState

    def facts(self, lifecycle: workload.Lifecycle) -> list[str]:
        return self.state.facts.get(workload.baseline_key(lifecycle), [])


@dataclass(frozen=True)
class Outcome:
    users: Users
    violations: Violations
    settled_after: float
    exits: list[str]


def measure(
    seed: int, claims: int, seconds: float, without: str | None, logs: Path
) -> Iterator[Figure]:
    faults = [*schedule.generate(seed, seconds), *schedule.final_faults(seconds)]
    planned = workload.generate(seed, claims, seconds)
    with installation.running() as site:
        try:
            site.open(without)
            baseline = run_baseline(site)
            outcome = run_with_faults(site, baseline, planned, faults)
        finally:
            shutil.copytree(site.logs, logs, dirs_exist_ok=True)
        reconciles = site.journal.reconciles()
    (logs / "violations.txt").write_text("\n".join([*_lines(outcome.violations), ""]))

    yield Figure("Claims", claims)
    yield Figure("Faults", len(faults))
    yield Figure("Writes through the console", len(outcome.users.writes))
    yield Figure("Reconciles", len(reconciles), at_least=claims)
    killed = sum(each.killed for each in reconciles)
    yield Figure("Reconciles cut short by a kill", killed, at_least=1)
    overlaps = journal.overlaps(reconciles)
    excused = sum(a.frozen_past_lease or b.frozen_past_lease for a, b in overlaps)
    yield Figure("Reconciles beside one frozen past its lease", excused, at_least=1)
    yield Figure("Roles that exited", len(outcome.exits), at_most=0, note=_first(outcome.exits))
    yield Figure("Settled after the last fault", outcome.settled_after, "s", at_most=SETTLE_SECONDS)
    for name, lines in outcome.violations.items():
        yield Figure(name, len(lines), at_most=0, note=_first(lines))


def run_baseline(site: Installation, timeout: float = SETTLE_SECONDS) -> Baseline:
    """Runs each lifecycle once with no fault. The claims that are kept stay during the storm."""
    before = site.read()
    with _running_users(site, workload.baseline()) as users:

        def problems() -> list[str]:
            if unfinished := users.unfinished():
                return unfinished
            state = site.read()
            left = [name for name in state.leaks(before) if not name.startswith(_SET_UP_LATE)]
            return [*left, *state.stuck(), *state.unhealthy(), *checks.console(site.rest)]

        if found := _wait_until_none(problems, timeout):
            raise RuntimeError(f"the claims do not settle even without faults: {found}")
    return Baseline(site.read())


def run_with_faults(
    site: Installation,
    baseline: Baseline,
    planned: Sequence[workload.PlannedClaim],
    faults: Sequence[schedule.Fault],
    timeout: float = SETTLE_SECONDS,
) -> Outcome:
    with ThreadPoolExecutor(1) as thread, _running_users(site, planned) as users:
        injector = FaultInjector(site, users.stop)
        injecting = thread.submit(injector.run, faults)
        while not wait([injecting], 1).done:
            injector.restart_exited()
        injecting.result()
        last_fault = time.monotonic()

        def problems() -> list[str]:
            injector.restart_exited()
            return users.unfinished() or _lines(_transient(site, baseline, users, site.read()))

        _wait_until_none(problems, timeout)
        settled_after = time.monotonic() - last_fault
        return Outcome(users, violations(site, baseline, users), settled_after, injector.exits)


def violations(site: Installation, baseline: Baseline, users: Users) -> Violations:
    state = site.read()
    return _transient(site, baseline, users, state) | {
        "Wrongly dropped": [*state.losses(baseline.state), *checks.remade(users.oids)],
        "Secrets that do not sign in": state.sign_in_failures(),
        "Keys that ran twice at once": list(checks.exclusion(site.journal.reconciles())),
    }


def _transient(site: Installation, baseline: Baseline, users: Users, state: EndState) -> Violations:
    """The violations that can go away by themselves."""
    planned = {claim.key: baseline.facts(claim.lifecycle) for claim in users.planned}
    expected = baseline.state.facts | planned
    return {
        "Unfinished claims": users.unfinished(),
        "Differences from an undisturbed claim": [
            line for key, facts in expected.items() for line in state.differences(key, facts)
        ],
        "Leaked or doubled": state.leaks(baseline.state),
        "Stuck finalizers": state.stuck(),
        "Differences in the mirror": [
            *checks.mirror(site.database_url, state),
            *checks.console(site.rest),
        ],
        "Audit records lost or doubled": list(checks.audit(site.database_url, users.writes)),
    }


@contextmanager
def _running_users(site: Installation, planned: Sequence[workload.PlannedClaim]) -> Iterator[Users]:
    users = Users(site, planned, threading.Event())
    try:
        users.start()
        yield users
    finally:
        users.stop.set()


def _wait_until_none(problems: Callable[[], list[str]], seconds: float) -> list[str]:
    """Waits until there are no problems, and returns those that remain at the time limit."""
    began = reported = time.monotonic()
    while (found := problems()) and (now := time.monotonic()) < began + seconds:
        if now > reported + 15:
            reported = now
            print(f"After {now - began:.0f} s, {len(found)} to go: {found[0]}", file=sys.stderr)
        time.sleep(1)
    return found


def _lines(found: Violations) -> list[str]:
    return [line for lines in found.values() for line in lines]


def _first(lines: Sequence[str]) -> str:
    return lines[0][:160] if lines else ""
