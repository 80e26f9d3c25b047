"""The pages against what one would run without them."""

import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator

from benchmarks import report
from benchmarks.pages import visitors, visits
from benchmarks.report import Figure
from benchmarks.rig import Rig

PER_ROUND = 10
TIMES_FASTER = 100


def compare(rig: Rig, rounds: int) -> Iterator[Figure]:
    """`web` must be running, and the mirror in sync."""
    tours = [visits.Tour(one) for one in visitors.sign_in(rig.supervisor, rig.console)]
    managed = tours[0].visitor.rest.get("managed", page_size="1")["count"]
    samples: dict[visits.Series, list[float]] = defaultdict(list)

    def browse() -> float:
        for series, times in visits.timed(tours, PER_ROUND).items():
            samples[series] += times
        return 0

    # Neither is timed cold: kubectl fills its discovery cache, and Django compiles its templates.
    _kubectl(rig, "api-resources")
    visits.timed(tours, 1)
    runs = report.interleaved(rounds, {"kubectl": lambda: _listing(rig, managed), "pages": browse})

    note = f"{managed:,} of {tours[0].size:,} resources are managed; discovery is cached"
    baseline = report.median("kubectl get managed -A", runs["kubectl"], "s", note)
    yield baseline
    medians = {series: statistics.median(times) for series, times in samples.items()}
    for page in (*visits.PAGES, visits.SHARED):
        series, text = visits.slowest(page, medians)
        ratio = 1000 * baseline.value / medians[series]
        name = f"{page.capitalize()}, against kubectl"
        yield Figure(name, ratio, "times", at_least=TIMES_FASTER, note=f"medians: {text}")


def _listing(rig: Rig, expected: int) -> float:
    began = time.perf_counter()
    printed = _kubectl(rig, "get", "managed", "-A", "--no-headers")
    took = time.perf_counter() - began
    if (rows := sum(1 for line in printed.splitlines() if line)) != expected:
        raise RuntimeError(f"kubectl lists {rows} managed resources, and the console {expected}")
    return took


def _kubectl(rig: Rig, *arguments: str) -> str:
    cluster = rig.servers.cluster
    cache = rig.supervisor.state.subfolder("kubectl")
    command = [str(cluster.kubectl), f"--kubeconfig={cluster.kubeconfig}", f"--cache-dir={cache}"]
    return subprocess.check_output([*command, *arguments], text=True, timeout=120)
