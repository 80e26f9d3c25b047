"""1, 2 and 4 workers, on a provider whose calls take 100 ms."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import psutil

from benchmarks import report, rig
from benchmarks.loops.controllers import MACHINE
from benchmarks.loops.plane import Plane
from benchmarks.report import Figure
from benchmarks.speed import Options
from reconcilers.resource import crds
from reconcilers.resource.keys import Object
from reconcilers.runtime import ownership, plugins

SLOTS = 2
"""So few that the provider is the limit, and not two cores that also run the API server."""
FOR_EACH_WORKER = 20


def measure(options: Options) -> Iterator[Figure]:
    (kind,) = MACHINE.kinds()
    busy: defaultdict[int, list[float]] = defaultdict(list)
    with rig.running() as servers:
        ownership.install(servers.client, plugins.assemble([MACHINE]).crds)
        config = crds.kind_of(kind.api_version, "ClusterProviderConfig", namespaced=False)
        plane = Plane(servers)
        plane.create(config, "", "default", {"credentials": {"source": "None"}})

        def run(workers: int) -> float:
            namespace, count = plane.namespace(), workers * options.scaled(FOR_EACH_WORKER)
            with plane.trial("machines", namespace), plane.timing(kind, namespace) as stopwatch:
                plane.start("dispatch")
                for _ in range(workers):
                    plane.start("worker", XPLANE_WORKER_SLOTS=str(SLOTS))
                plane.wait_for_workers(workers)
                plane.create(kind, namespace, "warm-up", _spec(""))
                stopwatch.wait(1)
                psutil.cpu_percent()
                started = time.monotonic()
                plane.fill(kind, namespace, count, _spec)
                seconds = stopwatch.wait(1 + count) - started
                busy[workers].append(psutil.cpu_percent())
            return count / seconds

        rates = report.interleaved(options.rounds, {str(n): partial(run, n) for n in (1, 2, 4)})

    for workers, samples in rates.items():
        note = f"the machine was {statistics.median(busy[int(workers)]):.0f}% busy"
        name = f"Resources created by {workers} x {SLOTS} slots"
        yield report.median(name, samples, "a second", note)
    gain = statistics.median(rates["4"]) / statistics.median(rates["1"])
    yield Figure("4 workers against 1", gain, "times", at_least=3.2, note=f"{SLOTS} slots each")


def _spec(name: str) -> Object:
    return {"forProvider": {"size": 1}}
