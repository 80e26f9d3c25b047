"""The control plane's metrics, as Prometheus reads them. They cover every process."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, product
from typing import Any, get_args

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString
from redis import Redis, RedisError

from reconcilers.runtime import inspection
from reconcilers.runtime.stats import Result
from reconcilers.telemetry.metrics import ALL, SEPARATOR, Counter, Histogram
from xplane_admin.control.overview import ControllerStatus, Overview, read

_GAUGES: list[tuple[str, str, Callable[[ControllerStatus], float]]] = [
    ("controller_runtime_active_workers", "Passes running now.", lambda c: c.queue.running),
    (
        "controller_runtime_max_concurrent_reconciles",
        "Slots that can run it, which it shares with other controllers.",
        lambda c: c.slots,
    ),
    ("workqueue_depth", "Keys that are due.", lambda c: c.queue.due),
    (
        "workqueue_unfinished_work_seconds",
        "The ages of the running passes, added up.",
        lambda c: sum(c.queue.ages),
    ),
    (
        "workqueue_longest_running_processor_seconds",
        "The age of the oldest running pass.",
        lambda c: max(c.queue.ages, default=0),
    ),
    (
        "xplane_queue_oldest_due_seconds",
        "For how long the key that has waited longest has been due.",
        lambda c: max(time.time() - c.queue.due_since.timestamp(), 0) if c.queue.due_since else 0,
    ),
    ("xplane_queue_waiting", "Keys that wait for their next poll.", lambda c: c.queue.waiting),
    ("xplane_queue_backing_off", "Keys that wait to be retried.", lambda c: c.queue.backing_off),
    (
        "xplane_controller_up",
        "1 while it watches and has a worker.",
        lambda c: c.state == "running",
    ),
]


def of_dispatch(redis: Redis, status: dict[str, Any]) -> list[Metric]:
    """The metrics that a dispatcher serves.

    Only the leader includes the shared metrics, so that a sum over all replicas is right.
    """
    own = leading(status.get("lease", ""), status["leading"])
    if not status["leading"]:
        return [own]
    try:
        return [own, redis_up(True), *shared(redis, read(redis))]
    except RedisError:
        return [own, redis_up(False)]


def leading(lease: str, is_leading: bool) -> Metric:
    family = GaugeMetricFamily("leader_election_master_status", "1 if leading.", labels=["name"])
    family.add_metric([lease], is_leading)
    return family


def redis_up(is_up: bool) -> Metric:
    about = "0 if Redis did not answer, which leaves out the controllers' metrics."
    return GaugeMetricFamily("xplane_redis_up", about, is_up)


def shared(redis: Redis, overview: Overview) -> list[Metric]:
    """The metrics of all processes together. Raises `RedisError` if Redis is down."""
    totals: defaultdict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
    for field, total in inspection.totals(redis).items():
        name, *labels = field.split(SEPARATOR)
        totals[name][tuple(labels)] = total
    names = [controller.name for controller in overview.controllers]
    families = [
        _counter(metric, totals[metric.name], names)
        if isinstance(metric, Counter)
        else _histogram(metric, totals[metric.name])
        for metric in ALL
    ]
    return [*families, *_queue_gauges(overview.controllers), *_object_gauges(overview.controllers)]


def _counter(metric: Counter, totals: dict[tuple[str, ...], float], names: list[str]) -> Metric:
    family = CounterMetricFamily(
        metric.name, metric.about, labels=_label_names(metric.name, metric.labels)
    )
    # A series that starts at 0 lets `increase` see the first error.
    values = {"controller": names, "result": get_args(Result)}
    zeros = dict.fromkeys(product(*(values[label] for label in metric.labels)), 0.0)
    for labels, total in sorted((zeros | totals).items()):
        family.add_metric([*labels, labels[0]], total)
    return family


def _histogram(metric: Histogram, totals: dict[tuple[str, ...], float]) -> Metric:
    family = HistogramMetricFamily(
        metric.name, metric.about, labels=_label_names(metric.name, metric.labels)
    )
    bounds = [*metric.buckets, float("inf")]
    for labels in sorted({field[:-1] for field in totals}):
        counts = accumulate(totals.get((*labels, str(bound)), 0) for bound in bounds)
        buckets = list(zip(map(floatToGoString, bounds), counts, strict=True))
        family.add_metric([*labels, labels[0]], buckets, totals.get((*labels, "sum"), 0))
    return family


def _queue_gauges(controllers: Iterable[ControllerStatus]) -> Iterator[Metric]:
    for name, about, value in _GAUGES:
        family = GaugeMetricFamily(name, about, labels=_label_names(name, ["controller"]))
        for controller in controllers:
            family.add_metric([controller.name, controller.name], value(controller))
        yield family


def _object_gauges(controllers: list[ControllerStatus]) -> Iterator[Metric]:
    for name in sorted({name for controller in controllers for name in controller.gauges}):
        family = GaugeMetricFamily(name, "Objects, as the leader sees them.", labels=["gvk"])
        counts = {
            controller.gvk: controller.gauges[name]
            for controller in controllers
            if name in controller.gauges
        }
        for gvk, count in counts.items():
            family.add_metric([gvk], count)
        yield family


def _label_names(metric: str, labels: Iterable[str]) -> list[str]:
    """The label names of a metric, with `name` added for a `workqueue_` metric.

    Dashboards expect controller-runtime's queues to repeat the controller in `name`. Callers pass
    the repeated value for every metric, and prometheus_client drops a value that has no label.
    """
    return [*labels, "name"] if metric.startswith("workqueue_") else [*labels]
