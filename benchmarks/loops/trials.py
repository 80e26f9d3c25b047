"""One contender takes Widgets that already exist to finalizer plus Ready."""

from dataclasses import dataclass

from benchmarks.loops.controllers import WIDGET
from benchmarks.loops.plane import Plane
from benchmarks.rig import KUBERNETES


@dataclass(frozen=True)
class Trial:
    namespace: str
    seconds: float
    """From the first write to the last."""
    megabytes: float
    requests: float
    """For each object."""
    server_cpu: float
    """Seconds, of the API server and etcd."""


def converge(plane: Plane, count: int, *rival: str) -> Trial:
    """`rival` is its module and arguments. Without one, dispatch and one worker do the work."""
    namespace = plane.namespace()
    with plane.trial("widgets", namespace):
        if not rival:
            plane.start("worker")
        plane.fill(WIDGET.kind, namespace, count, lambda name: {"size": 1})
        before, cpu = plane.requests(), plane.rig.cpu_seconds(*KUBERNETES)
        with plane.timing(WIDGET.kind, namespace) as stopwatch:
            if rival:
                plane.start_rival(*rival, namespace)
            else:
                plane.wait_for_workers()
                plane.start("dispatch")
            seconds = stopwatch.wait(count) - stopwatch.first_write
        cpu = plane.rig.cpu_seconds(*KUBERNETES) - cpu
        megabytes = plane.megabytes()
        made = plane.requests() - before
    requests = sum(number for (verb, _), number in made.items() if verb != "LIST")
    return Trial(namespace, seconds, megabytes, requests / count, cpu)
