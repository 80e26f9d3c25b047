"""100 Helm releases: a Helm operator against a plain loop of `helm install`."""

import json
import statistics
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks import report, rig
from benchmarks.loops.plane import Plane
from benchmarks.report import Figure
from benchmarks.speed import Options
from reconcilers.kube.client import Query
from reconcilers.operators.watches import setting as watches_setting
from reconcilers.resource.keys import SECRET, Kind
from reconcilers.runtime import ownership
from xplane_admin import watches

OURS, LOOP = "xplane-admin", "a loop of helm install"
SITE = Kind("helm.example.org", "v1", "Site", "sites", namespaced=True)
VALUES = {"replicaCount": 2}


def measure(options: Options) -> Iterator[Figure]:
    count = options.scaled(100)
    peaks: defaultdict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name, rig.running() as servers:
        folder, plane = Path(name), Plane(servers)
        subprocess.run([watches.helm(), "create", folder / "site"], check=True, capture_output=True)
        entry = {"group": SITE.group, "version": SITE.version, "kind": SITE.kind, "chart": "site"}
        (folder / "watches.yaml").write_text(json.dumps([entry]))
        (folder / "values.json").write_text(json.dumps(VALUES))
        [operator] = watches.load(folder / "watches.yaml")
        ownership.install(servers.client, list(operator.crds()))

        def run(name: str, trial: Callable[[Plane, Path, str, int, list[float]], float]) -> float:
            namespace = plane.namespace()
            seconds = trial(plane, folder, namespace, count, peaks[name])
            deployed = Query(SECRET, namespace, labels="owner=helm,status=deployed,version=1")
            if (found := len(list(servers.client.items(deployed)))) != count:
                raise RuntimeError(f"{name} deployed {found} of {count} releases at the first try")
            # The sandbox has few addresses for Services.
            servers.client.request("DELETE", f"/api/v1/namespaces/{namespace}/services")
            return seconds

        runs = {OURS: partial(run, OURS, _operator), LOOP: partial(run, LOOP, _loop)}
        seconds = report.interleaved(options.rounds, runs)

    for name, samples in seconds.items():
        yield report.median(f"{count:,} releases: {name}", samples, "s")
        yield report.median(f"Peak memory: {name}", peaks[name], "MB")
    ratio = statistics.median(seconds[OURS]) / statistics.median(seconds[LOOP])
    yield Figure(f"Time against {LOOP}", ratio, "times", at_most=1)


def _operator(plane: Plane, folder: Path, namespace: str, count: int, peaks: list[float]) -> float:
    settings = {watches_setting.VARIABLE: str(folder / "watches.yaml")}
    with plane.trial(watches_setting.CONTROLLER, namespace):
        plane.start("worker", **settings)
        plane.fill(SITE, namespace, count, lambda name: VALUES)
        with plane.timing(SITE, namespace) as stopwatch:
            plane.wait_for_workers()
            plane.start("dispatch", **settings)
            roles = [psutil.Process(plane.rig.supervisor.child(n).pid) for n in plane.running]
            with _peak(lambda: [p for r in roles for p in (r, *r.children(recursive=True))], peaks):
                return stopwatch.wait(count) - stopwatch.first_write


def _loop(plane: Plane, folder: Path, namespace: str, count: int, peaks: list[float]) -> float:
    environment = {"HOME": str(folder), "KUBECONFIG": plane.rig.settings["KUBECONFIG"]}
    options = [f"--namespace={namespace}", f"--values={folder / 'values.json'}"]
    running: list[psutil.Process] = []
    with _peak(lambda: running[-1:], peaks):
        started = time.monotonic()
        for number in range(count):
            command = [str(watches.helm()), "install", f"site-{number}", str(folder / "site")]
            process = psutil.Popen([*command, *options], env=environment, stdout=subprocess.DEVNULL)
            running.append(process)
            process.communicate()
        return time.monotonic() - started


@contextmanager
def _peak(processes: Callable[[], Iterable[psutil.Process]], peaks: list[float]) -> Iterator[None]:
    """Appends the highest proportional set size, in MB, that the processes had together."""
    ended, sizes = threading.Event(), [0]

    def sample() -> None:
        while not ended.wait(0.25):
            total = 0
            for process in processes():
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
            sizes.append(total)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield
    finally:
        ended.set()
        sampler.join()
        peaks.append(max(sizes) / 1e6)
