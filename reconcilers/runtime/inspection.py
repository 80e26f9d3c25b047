"""Reads the queue for the console and for Prometheus, at a cost that does not grow with the number
of keys. Nothing here writes. Every function raises `redis.RedisError` while Redis is down."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

import orjson
from redis import Redis

from reconcilers.resource.keys import Key
from reconcilers.runtime.queue import (
    BACKGROUND,
    FOLLOW_UP_LAG,
    PREFIX,
    RANKS,
    QueuedKind,
    QueueItem,
)
from reconcilers.runtime.stats import Result

Place: TypeAlias = Literal["running", "due", "backing_off", "waiting", "idle"]


@dataclass(frozen=True)
class Depth:
    """Counts of one controller's keys. A key that is added during its reconcile is also `due`."""

    due: int = 0
    waiting: int = 0
    backing_off: int = 0
    ages: tuple[float, ...] = ()
    """For how many seconds each running reconcile has run."""
    due_since: datetime | None = None
    """When the key that has waited longest for a reconcile came due."""

    @property
    def running(self) -> int:
        return len(self.ages)


@dataclass(frozen=True)
class ReconcileRecord:
    controller: str
    run: str
    uid: str
    """Empty if the reconcile failed before it could read its object."""
    started_at: datetime
    seconds: float
    result: Result
    error: str


@dataclass(frozen=True)
class KeyState:
    """The state of one key in one controller's queue."""

    controller: str
    place: Place
    due_at: datetime | None
    failures: int


def kinds(redis: Redis) -> dict[str, QueuedKind]:
    """The cluster and kind of every controller that has reported, by the controller's name."""
    stored: Any = redis.hgetall(f"{PREFIX}subjects")
    return {
        name.decode(): QueuedKind(*orjson.loads(value)) for name, value in sorted(stored.items())
    }


def totals(redis: Redis) -> dict[str, float]:
    stored: Any = redis.hgetall(f"{PREFIX}totals")
    return {field.decode(): float(value) for field, value in stored.items()}


def depths(redis: Redis, controllers: list[str]) -> dict[str, Depth]:
    with redis.pipeline() as read:
        read.time()
        read.hgetall(f"{PREFIX}started")
        read.smembers(f"{PREFIX}again")
        read.hgetall(f"{PREFIX}delayed")
        for name in controllers:
            read.zcard(f"{PREFIX}ready:{name}")
            read.scard(f"{PREFIX}backoff:{name}")
        (seconds, micros), started, again, delayed, *sizes = read.execute()
    now = seconds + micros / 1e6
    asked_again = Counter(map(_controller, again))
    running = [(_controller(item), now - float(at) / 1000) for item, at in started.items()]
    waiting = [
        name for name, n in zip(controllers, sizes[::2], strict=True) if n or asked_again[name]
    ]
    oldest = {item.controller: at for item, at in reversed(longest_due(redis, waiting, 1).items())}
    return {
        name: Depth(
            due=ready + asked_again[name],
            waiting=max(int(delayed.get(name.encode(), 0)) - backing_off, 0),
            backing_off=backing_off,
            ages=tuple(age for controller, age in running if controller == name),
            due_since=oldest.get(name),
        )
        for name, ready, backing_off in zip(controllers, sizes[::2], sizes[1::2], strict=True)
    }


def longest_due(redis: Redis, controllers: Sequence[str], most: int) -> dict[QueueItem, datetime]:
    """Due keys with their due times, oldest first, including each controller's `most` oldest."""
    if not controllers:
        return {}
    with redis.pipeline() as read:
        read.smembers(f"{PREFIX}again")
        for name in controllers:
            # Each priority waits in the order of arrival, but follow-ups lag among the changes.
            ready, polls = f"{PREFIX}ready:{name}", -BACKGROUND * RANKS
            read.zrangebyscore(ready, "-inf", f"({RANKS}", 0, most + FOLLOW_UP_LAG)
            read.zrangebyscore(ready, RANKS, f"({polls}", 0, most)
            read.zrangebyscore(ready, polls, "+inf", 0, most)
        items = [QueueItem.parse(item.decode()) for found in read.execute() for item in found]
    return due_times(redis, [item for item in items if item.controller in controllers])


def due_times(redis: Redis, items: Sequence[QueueItem]) -> dict[QueueItem, datetime]:
    """When each of the items came due, oldest first. Items that are not due are left out."""
    times: Any = redis.hmget(f"{PREFIX}since", list(map(str, items))) if items else []
    due = sorted((float(at), item) for item, at in zip(items, times, strict=True) if at)
    return {item: _instant(at / 1000) for at, item in due}


def key_state_and_history(
    redis: Redis, controller: str, key: Key
) -> tuple[KeyState, list[ReconcileRecord]]:
    """A key's state in the queue, and its latest reconciles, newest first."""
    item = str(QueueItem(controller, key))
    with redis.pipeline() as read:
        read.hexists(f"{PREFIX}started", item)
        read.hget(f"{PREFIX}since", item)
        read.zscore(f"{PREFIX}due", item)
        read.sismember(f"{PREFIX}backoff:{controller}", item)
        read.hget(f"{PREFIX}failures", item)
        read.lrange(f"{PREFIX}passes:{item}", 0, -1)
        running, since, due, backing_off, failures, entries = read.execute()
    places: dict[Place, object] = {
        "running": running,
        "due": since,
        "backing_off": backing_off,
        "waiting": due,
        "idle": True,
    }
    place = next(place for place, applies in places.items() if applies)
    due_at = _instant(float(since or due) / 1000) if since or due else None
    records = [
        ReconcileRecord(controller, **entry | {"started_at": _instant(entry["started_at"])})
        for entry in map(orjson.loads, entries)
    ]
    return KeyState(controller, place, due_at, int(failures or 0)), records


def _controller(item: bytes) -> str:
    return item.decode().partition("/")[0]


def _instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
