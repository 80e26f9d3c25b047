"""List, search, detail, graph and problems at 100,000 resources."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import benchmarks
from benchmarks import report
from benchmarks.pages import feeder, visitors, visits
from benchmarks.report import Figure
from benchmarks.speed import Options
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.console import Console
from xplane_admin.sandbox.storage import Storage
from xplane_admin.sandbox.supervisor import Supervisor
from xplane_admin.testing import servers

RESOURCES = 100_000
PER_ROUND = 20
LIMIT_MS = 150
LOAD_SECONDS = 900


def measure(options: Options) -> Iterator[Figure]:
    with servers.supervising() as supervisor:
        console = _loaded(supervisor, options.scaled(RESOURCES))
        tours = [visits.Tour(one) for one in visitors.sign_in(supervisor, console)]
        visits.timed(tours, 1)  # Django compiles each template when it is first used
        samples: dict[visits.Series, list[float]] = defaultdict(list)
        for _ in range(options.rounds):
            for series, times in visits.timed(tours, PER_ROUND).items():
                samples[series] += times

    admin, team = tours
    note = (
        f"entered through the ingest code, without an API server; the team sees {team.size:,};"
        f" {feeder.CHANGES_A_SECOND} change each second"
    )
    yield Figure("Resources", admin.size, note=note)
    tails = {series: report.p95(times) for series, times in samples.items()}
    for page in (*visits.PAGES, visits.SHARED):
        series, text = visits.slowest(page, tails)
        name, note = f"{page.capitalize()}, p95", f"{text}; no API server"
        yield Figure(name, tails[series], "ms", LIMIT_MS, samples=samples[series], note=note)


def _loaded(supervisor: Supervisor, count: int) -> Console:
    storage = Storage.start(supervisor, binaries.fetch(binaries.STORAGE, supervisor.report))
    console = Console(supervisor, supervisor.state.port("web"), storage.settings())
    with console.migrating():
        pass
    environment = {
        **console.environment,
        "DJANGO_SETTINGS_MODULE": "xplane_admin.settings",
        "PYTHONPATH": str(Path(benchmarks.__file__).parent.parent),
    }
    command = [sys.executable, "-m", feeder.__name__, str(count)]
    supervisor.start(Program("feeder", command, environment))
    console.start("web")
    log = supervisor.child("feeder").log
    if not console.wait(lambda: feeder.LOADED in log.read_text().splitlines(), LOAD_SECONDS):
        raise RuntimeError(f"{count} resources were not loaded after {LOAD_SECONDS} s")
    return console
