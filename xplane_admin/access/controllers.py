"""What a user may see of the control plane. It is read from Redis, which the console can do
without: the wait for it is short, and after a failure it is left alone for a while."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

import structlog
from django.conf import settings
from prometheus_client.core import Metric
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from reconcilers.resource.keys import Key
from reconcilers.runtime import inspection
from reconcilers.runtime.inspection import Pass, Turn
from xplane_admin.access import visibility
from xplane_admin.access.rights import Visitor
from xplane_admin.analysis import redact, wrapped
from xplane_admin.control import metrics, overview
from xplane_admin.control.overview import Overview, Plane
from xplane_admin.mirror.models import Resource

log = structlog.get_logger(__name__)

T = TypeVar("T")

PATIENCE = 0.5
REST = 5.0


@dataclass(frozen=True)
class History:
    state: Plane
    next: list[Turn] = field(default_factory=list)
    passes: list[Pass] = field(default_factory=list)

    @property
    def message(self) -> str:
        return overview.MESSAGES[self.state]


def seen_by(user: Visitor) -> Overview:
    """Errors and counts are about every team's objects, so a team learns only the state."""
    whole = _ask(overview.read) or Overview(Plane.UNKNOWN)
    if whole.cluster and not visibility.reach(user).covers(whole.cluster):
        return Overview(whole.state, withheld=True)
    return whole


def figures(user: Visitor) -> list[Metric]:
    """Nothing, unless the user may see all of the cluster that the controllers run on."""
    reach = visibility.reach(user)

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


def _is_of(one: Pass, resource: Resource) -> bool:
    """An earlier object of the same name may have been another team's."""
    if one.uid:
        return one.uid == resource.uid
    return resource.created_at is not None and one.started_at >= resource.created_at


def _discreet(one: Pass, resource: Resource) -> Pass:
    """As with its conditions: an error about a wrapped Secret can quote the values."""
    if one.error and wrapped.holds_secret(resource.object):
        return replace(one, error=wrapped.known_wording(one.error, redact.MASK))
    return one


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
