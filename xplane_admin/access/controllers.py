"""What a user may see of the control plane. It is read from Redis, which the console can do
without: the wait for it is short, and after a failure it is left alone for a while."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from itertools import islice
from typing import TypeVar
from uuid import UUID

import structlog
from django.conf import settings
from prometheus_client.core import Metric
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from reconcilers.resource.keys import Key
from reconcilers.runtime import inspection
from reconcilers.runtime.inspection import ReconcileRecord, Turn
from reconcilers.runtime.queue import QueueItem
from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis.redaction import redact, wrapped
from xplane_admin.control import metrics, overview
from xplane_admin.control.overview import ControllerStatus, Due, Overview, Plane
from xplane_admin.mirror.models import Resource, ResourceQuerySet

log = structlog.get_logger(__name__)

T = TypeVar("T")

PATIENCE = 0.5
REST = 5.0
DUE_SHOWN = 20

_ALL_STOPPED = (
    "Neither dispatch nor a worker is running, so nothing is reconciled."
    " Start `xplane-admin dispatch` and `xplane-admin worker` with `XPLANE_CONTROLLERS` set."
)


@dataclass(frozen=True)
class History:
    state: Plane
    next: list[Turn] = field(default_factory=list)
    passes: list[ReconcileRecord] = field(default_factory=list)

    @property
    def message(self) -> str:
        return overview.MESSAGES[self.state]


@dataclass(frozen=True)
class Outage:
    """Our controllers should be reconciling this cluster, and are not known to."""

    cluster: str
    state: Plane

    @property
    def message(self) -> str:
        return _ALL_STOPPED if self.state is Plane.OFF else overview.MESSAGES[self.state]


def outages(user: AnyUser) -> list[Outage]:
    """In the clusters that the user may enter. A console that runs no controllers has none."""
    state, clusters = _ask(overview.standing) or (Plane.UNKNOWN, set())
    if state is Plane.RUNNING:
        return []
    if state is Plane.UNKNOWN or (state is Plane.OFF and clusters):
        # No process speaks for the controllers, but their kinds show that they are missed.
        ours = set(visibility.kinds(user).filter(ours=True).values_list("cluster_id", flat=True))
        clusters = ours if state is Plane.UNKNOWN else ours & clusters
    return [
        Outage(name, state) for name in sorted(clusters) if visibility.scope_of(user).enters(name)
    ]


def seen_by(user: AnyUser) -> Overview:
    """Errors and counts are about every team's objects, so a team learns only the state, and which
    of its own objects are due."""

    def read(redis: Redis) -> Overview:
        whole = overview.read(redis)
        behind = {loop.name: loop for loop in whole.controllers if loop.queue.due}
        rows = visibility.resources(user).filter(cluster_id=whole.cluster)
        if whole.cluster and not visibility.scope_of(user).covers(whole.cluster):
            return Overview(whole.state, withheld=True, due=_due_among(redis, behind, rows))
        return replace(whole, due=_longest_due(redis, behind, rows))

    return _ask(read) or Overview(Plane.UNKNOWN)


def _longest_due(
    redis: Redis, loops: dict[str, ControllerStatus], rows: ResourceQuerySet
) -> list[Due]:
    times = dict(islice(inspection.longest_due(redis, list(loops), DUE_SHOWN).items(), DUE_SHOWN))
    named = rows.filter(name__in={item.key.name for item in times})
    return _listed(times, loops, _ids(loops, named))


def _due_among(
    redis: Redis, loops: dict[str, ControllerStatus], rows: ResourceQuerySet
) -> list[Due]:
    """It starts from the rows, which may be far behind other teams' in the queue."""
    ids = _ids(loops, rows)
    return _listed(inspection.due_times(redis, list(ids)), loops, ids)


def _ids(loops: dict[str, ControllerStatus], rows: ResourceQuerySet) -> dict[QueueItem, UUID]:
    """The rows that these controllers reconcile, by their keys in the queue."""
    of_their_kinds = rows.filter(kind__in={loop.kind for loop in loops.values()})
    columns = of_their_kinds.values_list("id", "group", "kind", "namespace", "name")
    return {
        QueueItem(loop.name, Key(namespace, name)): id
        for id, group, kind, namespace, name in columns
        for loop in loops.values()
        if (loop.group, loop.kind) == (group, kind)
    }


def _listed(
    times: dict[QueueItem, datetime], loops: dict[str, ControllerStatus], ids: dict[QueueItem, UUID]
) -> list[Due]:
    return [
        Due(item.controller, loops[item.controller].kind, *item.key, due_at, ids.get(item))
        for item, due_at in islice(times.items(), DUE_SHOWN)
    ]


def figures(user: AnyUser) -> list[Metric]:
    """Nothing, unless the user may see all of the cluster that the controllers run on."""
    reach = visibility.scope_of(user)

    def read(redis: Redis) -> list[Metric]:
        whole = overview.read(redis)
        if not whole.cluster or not reach.covers(whole.cluster):
            return []
        has_leader = any(dispatch.leading for dispatch in whole.dispatchers)
        leading = metrics.leading(whole.lease, has_leader)
        return [leading, metrics.redis_up(True), *metrics.shared(redis, whole)]

    if all(namespace for _, namespace in reach.places):
        return []
    found = _ask(read)
    return [metrics.redis_up(False)] if found is None else found


def history(resource: Resource) -> History:
    """For a row that the user may see."""

    def read(redis: Redis) -> History:
        turns, passes = [], []
        for name, subject in inspection.subjects(redis).items():
            if subject[:3] == (resource.cluster_id, resource.group, resource.kind):
                turn, last = inspection.follow(redis, name, Key(resource.namespace, resource.name))
                turns.append(turn)
                passes += [_discreet(one, resource) for one in last if _is_of(one, resource)]
        passes.sort(key=lambda one: one.started_at, reverse=True)
        return History(overview.state(redis), turns, passes)

    return _ask(read) or History(Plane.UNKNOWN)


def _is_of(one: ReconcileRecord, resource: Resource) -> bool:
    """An earlier object of the same name may have been another team's."""
    if one.uid:
        return one.uid == resource.uid
    return resource.created_at is not None and one.started_at >= resource.created_at


def _discreet(one: ReconcileRecord, resource: Resource) -> ReconcileRecord:
    """As with its conditions: an error about a wrapped Secret can quote the values.

    Redis may also hold an error that was redacted under earlier rules.
    """
    if one.error and wrapped.holds_secret(resource.object):
        return replace(one, error=wrapped.known_wording(one.error, redact.MASK))
    return replace(one, error=redact.redact_text(one.error))


class _Link:
    def __init__(self, url: str) -> None:
        self.redis = Redis.from_url(
            url,
            socket_timeout=PATIENCE,
            socket_connect_timeout=PATIENCE,
            retry=Retry(NoBackoff(), 0),
        )
        self.resting_until = 0.0


_link = cache(_Link)


def _ask(read: Callable[[Redis], T]) -> T | None:
    try:
        link = _link(settings.REDIS_URL)
    except ValueError:  # not a URL, which `dispatch` and `worker` report
        return None
    if time.monotonic() < link.resting_until:
        return None
    try:
        return read(link.redis)
    except RedisError as error:
        log.info("cannot read the controllers' state from Redis", error=str(error))
        link.resting_until = time.monotonic() + REST
        return None
