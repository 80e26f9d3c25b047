"""What a controller is, what one pass is given, and how it can end."""

import time
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias, TypeVar

from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ApiError, KubeError
from reconcilers.kube.events import Recorder
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.rbac import Rule

T = TypeVar("T")


@dataclass(frozen=True)
class Done:
    """Nothing to do until something changes. Resets the backoff."""


@dataclass(frozen=True)
class RequeueAfter:
    """Run again in this many seconds, or sooner if something changes. Resets the backoff."""

    seconds: float


@dataclass(frozen=True)
class Retry:
    """Run again after a delay that doubles with each retry in a row. An exception means the same.

    `soon` starts from a few milliseconds, for when the next pass is expected to work.
    """

    soon: bool = False


Outcome: TypeAlias = Done | RequeueAfter | Retry


class Backoff(NamedTuple):
    first: float = 0.005
    cap: float = 1000.0


class Dependency(NamedTuple):
    """One object of a kind or, without a key, any."""

    kind: Kind
    key: Key | None = None
    only_deletion: bool = False
    """For an object that the pass itself writes, whose every change would start another pass."""
    controller: str = ""
    """Without a key: only the objects whose controller has this uid."""
    label: tuple[str, str] | None = None
    """Without a key or a controller: only the objects that have this label."""


class Followed(NamedTuple):
    """A kind as a manifest names it, and a label selector for the objects that matter."""

    api_version: str
    kind: str
    labels: str = ""


class PassExpiredError(Exception):
    """The pass is out of time, or its key may by now be running elsewhere."""


@dataclass(frozen=True)
class ReconcileContext:
    """One pass over one key. `client` refuses to send once the pass has expired."""

    key: Key
    client: Client
    events: Recorder
    deadline: Callable[[], float]

    def check(self) -> None:
        """Raises if the pass has expired. Call it before changing anything outside the cluster."""
        if time.monotonic() >= self.deadline():
            raise PassExpiredError("the pass ran out of time or lost its lease")

    def until(self, end: float) -> "ReconcileContext":
        """The same pass, for work that must be over by `end` on the monotonic clock."""
        client = self.client.until(lambda: end)
        events = replace(self.events, client=client)
        return ReconcileContext(self.key, client, events, lambda: min(end, self.deadline()))

    def insist(self, write: Callable[[Client], T]) -> T:
        """For recording what has already happened and would otherwise be lost: it goes ahead
        after the pass has expired, and outlasts a brief outage."""
        client = replace(self.client, deadline=None)
        for pause in (0.5, 2, 5):
            try:
                return write(client)
            except KubeError as error:
                if isinstance(error, ApiError) and error.status < 429:
                    raise
                time.sleep(pause)
        return write(client)


@dataclass(frozen=True)
class Controller:
    """A loop over the objects of one query.

    `reconcile` gets a key, never an event, and reads what it needs live. One key never runs twice
    at once, but any pass may be repeated, or cut short between any two of its calls.
    """

    name: str
    query: Query | None
    """None for periodic work, which has one key, first due after `first_wait()` seconds."""
    reconcile: Callable[[ReconcileContext], Outcome]

    owns: Sequence[Kind] = ()
    """It runs only while the CRDs of these kinds exist and are labelled as ours."""

    rules: Sequence[Rule] = ()
    """What its passes need, besides events. Listing and watching follow from the queries."""

    watches: Sequence[Query] = ()
    depends_on: Callable[[Object], Iterable[Dependency]] = lambda obj: ()
    """Any change to a dependency, of a kind in `watches`, wakes the object that named it."""

    significant: Mapping[Kind, Callable[[Object], Hashable]] = field(default_factory=dict)
    """For these watched kinds, only a change in this value, or a deletion, wakes anything."""

    owners: Callable[[Object], Iterable[Key]] = lambda obj: ()
    """The other way round: which keys a change to an object in `watches` wakes."""

    indirect: Collection[Kind] = ()
    """An object of these watched kinds also wakes the `owners` of the object that controls it, as
    a child's connection Secret wakes the child's composite."""

    gather: float = 0.0
    """Seconds for which `owners` wait, so that a burst of changes brings one pass."""

    follows: Callable[[Object], Iterable[Followed]] = lambda obj: ()
    """Further kinds to watch, as metadata, for as long as any object names them. A change wakes
    its `owners`."""

    spawns: Callable[[Object], Sequence["Controller"]] | None = None
    """The controllers that exist for as long as an object does, on dispatch and on every worker.
    Their `owns` should include this controller's."""

    gauges: Mapping[str, Callable[[Object], bool]] = field(default_factory=dict)
    """Gauges by name: each counts the objects that pass its test."""

    first_wait: Callable[[], float] = lambda: 0.0

    settled: Callable[[Object], bool] = lambda obj: False
    """At start, settled objects keep their due time, or get one within `poll` seconds."""

    poll: float = 60.0
    backoff: Backoff = Backoff()  # noqa: RUF009 - a tuple, so not shared mutable state
    timeout: float = 90.0

    def __post_init__(self) -> None:
        if "/" in self.name:  # the queue joins it to a key with one
            raise ValueError(f"a controller's name cannot hold a slash: {self.name!r}")
