"""/metrics. Every figure is read from PostgreSQL or Redis, so all replicas give the same answer."""

import functools
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpResponse
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from rest_framework.request import Request

from xplane_admin.access import controllers, visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import queries
from xplane_admin.actions.models import ActionState
from xplane_admin.analysis.choices import Health
from xplane_admin.api.common.base import OneFormatView
from xplane_admin.api.monitoring import problem_metrics
from xplane_admin.control.heartbeat import METRICS_TYPE
from xplane_admin.mirror.models import Mirror
from xplane_admin.mirror.models.clusters import kind_is_stale
from xplane_admin.mirror.models.counts import NamespaceKindCount
from xplane_admin.mirror.queries import counting

_LABELS = ("cluster", "group", "kind", "role", "namespace", "owner_namespace", "health")
_FEWER_LABELS = ("cluster", "role", "owner_namespace", "health")
"""All that the dashboard filters by."""
_UNTROUBLED = Q(health__in=[Health.HEALTHY.value, Health.NONE.value])
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", '"': r"\""})


class MetricsView(OneFormatView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        text = _resources(request.user).encode() + generate_latest(_UserMetrics(request.user))
        return HttpResponse(text, content_type=METRICS_TYPE)


class _UserMetrics(Collector):
    def __init__(self, user: AnyUser) -> None:
        self._user = user

    def collect(self) -> Iterator[Metric]:
        stale = GaugeMetricFamily(
            "xplane_cluster_stale", "1 while a cluster is not being mirrored.", labels=["cluster"]
        )
        lag = GaugeMetricFamily(
            "xplane_mirror_lag_seconds",
            "Since a cluster's least current kind was last known to be current.",
            labels=["cluster"],
        )
        # A synced kind is as current as its cluster.
        unsynced = visibility.kinds(self._user).filter(synced=False).with_staleness()
        lags = dict(unsynced.values_list("cluster").annotate(longest=Max("lag")))
        for cluster in visibility.clusters(self._user).with_staleness():
            stale.add_metric([cluster.name], cluster.stale)
            if known := [age for age in (cluster.lag, lags.get(cluster.name)) if age is not None]:
                lag.add_metric([cluster.name], max(known).total_seconds())
        yield stale
        yield lag
        yield _mirrors(self._user)

        kinds = visibility.kinds(self._user).filter(kind_is_stale())
        yield _counts("stale_kinds", "Kinds whose rows may be out of date.", kinds, "cluster")

        unfinished = queries.actions(self._user).exclude(state=ActionState.DONE).count()
        yield GaugeMetricFamily("xplane_open_actions", "Actions that are not done.", unfinished)

        yield from problem_metrics.collect(self._user)
        yield from controllers.metrics_for(self._user)


def _mirrors(user: AnyUser) -> GaugeMetricFamily:
    about = "1 for the mirror that has a cluster."
    family = GaugeMetricFamily("xplane_cluster_mirror", about, labels=["cluster", "mirror"])
    enters = visibility.scope_of(user).enters
    for cluster, mirror in sorted(Mirror.objects.by_cluster().items()):
        if enters(cluster):
            family.add_metric([cluster, mirror], 1)
    return family


def _resources(user: AnyUser) -> str:
    """Past a limit on series, untroubled objects get fewer labels. The others always keep all,
    because an alert on a label that went missing would stay silent."""
    rows, most = visibility.resources(user), settings.XPLANE_METRICS_SERIES
    counts = NamespaceKindCount.objects.filter(visibility.owned(user))
    is_folded = bool(most) and counts[most:].exists()
    parts: list[tuple[counting.Rows, tuple[str, ...]]] = [(rows, _LABELS)]
    if is_folded:
        parts = [(rows.exclude(_UNTROUBLED), _LABELS), (rows.filter(_UNTROUBLED), _FEWER_LABELS)]
    lines = _header("xplane_resources", "Mirrored objects.")
    for part, labels in parts:
        lines += _samples("xplane_resources", part, sorted(labels))
    about = "1 while healthy objects are counted only by cluster, role, owner and health."
    lines += _header("xplane_resources_folded", about)
    return "".join([*lines, f"xplane_resources_folded {is_folded:.1f}\n"])


def _header(name: str, about: str) -> list[str]:
    return [f"# HELP {name} {about}\n", f"# TYPE {name} gauge\n"]


def _samples(name: str, rows: counting.Rows, labels: list[str]) -> Iterator[str]:
    """Counts as lines of text. prometheus_client would check each label's name in every line."""
    line = name + "{" + ",".join(f'{label}="%s"' for label in labels) + "} %.1f\n"
    escaped = functools.cache(lambda value: value.translate(_ESCAPES))
    for values, number in counting.grouped(rows, *labels).items():
        yield line % (*map(escaped, values), number)


def _counts(name: str, about: str, rows: QuerySet[Any], *labels: str) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"xplane_{name}", about, labels=labels)
    for *values, count in rows.values_list(*labels).annotate(n=Count("*")).order_by(*labels):
        family.add_metric(values, count)
    return family
