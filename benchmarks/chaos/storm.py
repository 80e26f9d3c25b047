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

from benchmarks.chaos import checks, installation, journal, schedule, stories
from benchmarks.chaos.endstate import EndState
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.installation import Installation
from benchmarks.chaos.users import Users
from benchmarks.report import Figure

SETTLE_SECONDS = 120
_SET_UP_LATE = ("CompositionRevision ", "ConfigMap kube-system/")

Violations = dict[str, list[str]]
"""By the name of the figure that counts them."""


@dataclass(frozen=True)
class Undisturbed:
    state: EndState

    def facts(self, plot: stories.Plot) -> list[str]:
        return self.state.facts.get(stories.calm_key(plot), [])


@dataclass(frozen=True)
class Outcome:
    users: Users
    violations: Violations
    settled_after: float
    deaths: list[str]


def measure(
    seed: int, claims: int, seconds: float, without: str | None, logs: Path
) -> Iterator[Figure]:
    faults = [*schedule.deal(seed, seconds), *schedule.finale(seconds)]
    with installation.running() as site:
        try:
            site.open(without)
            calm = rehearse(site)
            outcome = weather(site, calm, stories.write(seed, claims, seconds), faults)
        finally:
            shutil.copytree(site.logs, logs, dirs_exist_ok=True)
        passes = site.journal.passes()
    (logs / "violations.txt").write_text("\n".join([*_lines(outcome.violations), ""]))

    yield Figure("Claims", claims)
    yield Figure("Faults", len(faults))
    yield Figure("Writes through the console", len(outcome.users.receipts))
    yield Figure("Passes", len(passes), at_least=claims)
    yield Figure("Passes cut short by a kill", sum(each.killed for each in passes), at_least=1)
    excused = sum(a.frozen_past_lease or b.frozen_past_lease for a, b in journal.overlaps(passes))
    yield Figure("Passes beside one frozen past its lease", excused, at_least=1)
    yield Figure("Roles that exited", len(outcome.deaths), at_most=0, note=_first(outcome.deaths))
    yield Figure("Settled after the last fault", outcome.settled_after, "s", at_most=SETTLE_SECONDS)
    for name, lines in outcome.violations.items():
        yield Figure(name, len(lines), at_most=0, note=_first(lines))


def rehearse(site: Installation, patience: float = SETTLE_SECONDS) -> Undisturbed:
    """Plays each plot once with no fault. Those that are kept then sit through the storm."""
    before = site.read()
    with _acting(site, stories.calm()) as users:

        def troubles() -> list[str]:
            if unfinished := users.unfinished():
                return unfinished
            state = site.read()
            left = [name for name in state.leaks(before) if not name.startswith(_SET_UP_LATE)]
            return [*left, *state.stuck(), *state.unwell(), *checks.console(site.rest)]

        if found := _wait_out(troubles, patience):
            raise RuntimeError(f"the claims do not settle even without faults: {found}")
    return Undisturbed(site.read())


def weather(
    site: Installation,
    calm: Undisturbed,
    cast: Sequence[stories.Story],
    plan: Sequence[schedule.Fault],
    patience: float = SETTLE_SECONDS,
) -> Outcome:
    with ThreadPoolExecutor(1) as thread, _acting(site, cast) as users:
        faults = Faults(site, users.stop)
        striking = thread.submit(faults.run, plan)
        while not wait([striking], 1).done:
            faults.revive()
        striking.result()
        last_fault = time.monotonic()

        def troubles() -> list[str]:
            faults.revive()
            return users.unfinished() or _lines(_passing(site, calm, users, site.read()))

        _wait_out(troubles, patience)
        settled_after = time.monotonic() - last_fault
        return Outcome(users, violations(site, calm, users), settled_after, faults.deaths)


def violations(site: Installation, calm: Undisturbed, users: Users) -> Violations:
    state = site.read()
    return _passing(site, calm, users, state) | {
        "Wrongly dropped": [*state.losses(calm.state), *checks.remade(users.oids)],
        "Secrets that do not sign in": state.refusals(),
        "Keys that ran twice at once": list(checks.exclusion(site.journal.passes())),
    }


def _passing(site: Installation, calm: Undisturbed, users: Users, state: EndState) -> Violations:
    """Those that time can mend."""
    expected = calm.state.facts | {story.key: calm.facts(story.plot) for story in users.stories}
    return {
        "Unfinished stories": users.unfinished(),
        "Differences from an undisturbed claim": [
            line for key, facts in expected.items() for line in state.differences(key, facts)
        ],
        "Leaked or doubled": state.leaks(calm.state),
        "Stuck finalizers": state.stuck(),
        "Differences in the mirror": [
            *checks.mirror(site.database_url, state),
            *checks.console(site.rest),
        ],
        "Audit records lost or doubled": list(checks.audit(site.database_url, users.receipts)),
    }


@contextmanager
def _acting(site: Installation, cast: Sequence[stories.Story]) -> Iterator[Users]:
    users = Users(site, cast, threading.Event())
    try:
        users.start()
        yield users
    finally:
        users.stop.set()


def _wait_out(troubles: Callable[[], list[str]], seconds: float) -> list[str]:
    began = said = time.monotonic()
    while (found := troubles()) and (now := time.monotonic()) < began + seconds:
        if now > said + 15:
            said = now
            print(f"After {now - began:.0f} s, {len(found)} to go: {found[0]}", file=sys.stderr)
        time.sleep(1)
    return found


def _lines(found: Violations) -> list[str]:
    return [line for lines in found.values() for line in lines]


def _first(lines: Sequence[str]) -> str:
    return lines[0][:160] if lines else ""
