"""The queue of keys to reconcile, kept in Redis. queue.lua holds the operations.

Unlike Celery, the queue promises that adds of a waiting key merge, that a key is leased to one
reconcile at a time on any machine, that a key added during its reconcile runs once more, and that a
key whose lease runs out is handed out again. Redis may lose the whole queue at any time, which
`tick` then reports.
"""

import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any, NamedTuple

import orjson
import redis

from reconcilers.resource.keys import Key, Object

LEASE = 15.0
PREFIX = "xplane:{queue}:"

USUAL = 0
FOLLOW_UP = -1
"""The priority of a gathered wake, a wake during the key's own reconcile, and a retry after an
error. In a backlog it lets some later changes go first, as those would wake the key again."""
UNSETTLED = -50
"""The priority of what a first listing finds unfinished: background work, but ahead of polls."""
BACKGROUND = -100
"""The priority of polls. While changes wait too, background work gets one turn in five."""
RANKS = 10**12
"""Where background work begins in a ready set. queue.lua has the same number."""
FOLLOW_UP_LAG = 2000
"""How many later arrivals may pass a follow-up. queue.lua has the same number."""
MAX_VERSIONS = 32
"""More changes or writes than this, of one key, are not told apart: the key just runs again."""

_SCRIPT = resources.files(__package__).joinpath("queue.lua").read_text()


class QueueItem(NamedTuple):
    controller: str
    key: Key

    def __str__(self) -> str:
        return f"{self.controller}/{self.key.namespace}/{self.key.name}"

    @classmethod
    def parse(cls, text: str) -> "QueueItem":
        controller, namespace, name = text.split("/", 2)
        return cls(controller, Key(namespace, name))


class Add(NamedTuple):
    delay: float = 0.0
    priority: int = USUAL
    unless_queued: bool = False
    versions: frozenset[str] = frozenset()
    """The changes that are the only reason for an add with no delay and the usual priority. The
    add is dropped if the key's own reconcile wrote all of them."""
    new_version: str = ""
    """The version at which the controller's `is_new` held. The key's next lease carries it."""

    def merge(self, other: "Add") -> "Add":
        versions = self.versions | other.versions
        can_drop = self.versions and other.versions and len(versions) <= MAX_VERSIONS
        return Add(
            min(self.delay, other.delay),
            max(self.priority, other.priority),
            self.unless_queued and other.unless_queued,
            versions if can_drop else frozenset(),
            self.new_version or other.new_version,
        )


def version_of(obj: Object) -> str:
    """Names one state of one object."""
    return f"{obj['metadata']['uid']}/{obj['metadata']['resourceVersion']}"


@dataclass(frozen=True)
class Lease:
    item: QueueItem
    token: str
    priority: int
    failures: int
    waited: float = 0.0
    """Seconds from coming due to being taken."""
    since_in_sync: float | None = None
    new_version: str = ""

    @property
    def run(self) -> str:
        """The id of the reconcile, in logs, spans and its object's history."""
        return self.token[:12]

    @property
    def is_background(self) -> bool:
        return self.priority < FOLLOW_UP


class HistoryRecord(NamedTuple):
    """An entry for an object's history. If the object is `gone`, earlier entries are deleted."""

    entry: Mapping[str, Any]
    gone: bool = False
    in_sync: bool | None = None


class QueuedKind(NamedTuple):
    """The cluster and kind of a controller's objects. A periodic task has no kind."""

    cluster: str
    group: str
    kind: str
    gvk: str


class Tick(NamedTuple):
    wakes: int = 0
    """How many workers' slots to wake now."""
    lost: bool = False
    """Redis lost data. Nothing is handed out for one lease, and the caller must refill it."""
    deposed: bool = False
    """A later term has written, so this call did nothing."""


def connect(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=2)


class Queue:
    """The queue's operations. Every method raises `redis.RedisError` while Redis is down."""

    def __init__(self, connection: redis.Redis, *, lease: float = LEASE) -> None:
        self.lease = lease
        self._script = connection.register_script(_SCRIPT)
        self._ticks = 0

    def prepare(self, *, never_used: bool = False) -> None:
        """If Redis is empty, starts the wait for reconciles that may be running unrecorded."""
        self._call("prepare", wait=0 if never_used else _ms(self.lease))

    def tick(self, term: int, controllers: Collection[str], adds: dict[QueueItem, Add]) -> Tick:
        """For the leader: records which controllers run, adds keys, and marks keys as due."""
        answer = self._call(
            "tick",
            term=term,
            ticks=self._ticks,
            controllers=list(controllers),
            adds=[
                (str(item), _ms(add.delay), add.priority, add.unless_queued, list(add.versions))
                for item, add in adds.items()
            ],
            new={str(item): add.new_version for item, add in adds.items() if add.new_version},
        )
        self._ticks = answer.pop("ticks", self._ticks)
        return Tick(**answer)

    def take(self, controllers: Collection[str], *, woken: bool = False) -> Lease | None:
        """Leases the first due key of these controllers. `woken` marks one wake as received."""
        return self._lease("take", controllers, woken=woken)

    def finish(
        self,
        lease: Lease,
        again: Add | None = None,
        then_take: Collection[str] = (),
        *,
        failed: bool = False,
        trace: HistoryRecord | None = None,
        written: Sequence[str] = (),
    ) -> Lease | None:
        """Ends a reconcile. If its lease had been lost, keeps only the trace.

        The same step leases the next key of the controllers in `then_take`, so the dispatcher
        never sees a busy slot as free. The versions in `written` will not wake the key.
        """
        return self._lease(
            "finish",
            then_take,
            item=str(lease.item),
            token=lease.token,
            failed=failed,
            written=written[:MAX_VERSIONS],
            delay=again and _ms(again.delay),
            priority=again and again.priority,
            trace=trace and trace._asdict() | {"entry": _json(trace.entry)},
        )

    def heartbeat(self, worker: str, slots: int, leases: Iterable[Lease]) -> set[str]:
        """Offers a worker's slots and renews its leases. Returns the tokens that it still holds."""
        held = [(str(lease.item), lease.token) for lease in leases]
        return set(self._call("heartbeat", worker=worker, slots=slots, leases=held))

    def report(
        self,
        process: str,
        number: int,
        amounts: Mapping[str, float],
        kinds: Mapping[str, QueuedKind],
    ) -> None:
        """Adds to the metrics' totals, unless the process has already sent batch `number`."""
        self._call(
            "report",
            process=process,
            number=number,
            amounts={field: f"{amount:f}" for field, amount in amounts.items()},
            subjects={name: _json(tuple(kind)) for name, kind in kinds.items()},
        )

    def _lease(self, operation: str, controllers: Collection[str], **more: Any) -> Lease | None:
        """Calls an operation that ends by leasing a key of these controllers, if one is due."""
        token = uuid.uuid4().hex
        answer = self._call(operation, controllers=list(controllers), new_token=token, **more)
        if answer is None:
            return None
        item = QueueItem.parse(answer["item"])
        in_sync = answer["since_in_sync"] / 1000 if "since_in_sync" in answer else None
        waited, new = answer["waited"] / 1000, answer.get("new_version", "")
        return Lease(item, token, answer["priority"], answer["failures"], waited, in_sync, new)

    def _call(self, operation: str, **arguments: Any) -> Any:
        payload = orjson.dumps({"lease": _ms(self.lease), **arguments})
        return orjson.loads(self._script(keys=[PREFIX], args=[operation, payload]))


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
