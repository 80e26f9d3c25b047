"""The declaration of a controller, the context of one reconcile, and its possible outcomes."""

import time
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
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

    `soon` starts from a few milliseconds, for when the next reconcile is expected to work.
    """

    soon: bool = False


Outcome: TypeAlias = Done | RequeueAfter | Retry


class Backoff(NamedTuple):
    first: float = 0.005
    cap: float = 1000.0


class Dependency(NamedTuple):
    """An object whose changes start a reconcile. Without a key, any object of the kind."""

    kind: Kind
    key: Key | None = None
    only_deletion: bool = False
    """For an object that the reconciler writes itself: each write would start a reconcile."""
    controller: str = ""
    """Without a key: only the objects whose controller has this uid."""
    label: tuple[str, str] | None = None
    """Without a key or a controller: only the objects that have this label."""


class Followed(NamedTuple):
    """A kind as a manifest names it, and a label selector for the objects that matter."""

    api_version: str
    kind: str
    labels: str = ""


class ReconcileExpiredError(Exception):
    """The reconcile is out of time, or its key may by now be running elsewhere."""


class Stopwatch:
    """Adds up the time spent inside `running`. Any thread may read it."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = 0.0, None

    def seconds(self) -> float:
        total, since = self._state
        return total if since is None else total + time.monotonic() - since

    @contextmanager
    def running(self) -> Iterator[None]:
        self._state = self.seconds(), time.monotonic()
        try:
            yield
        finally:
            self._state = self.seconds(), None


@dataclass(frozen=True)
class ReconcileContext:
    """One reconcile of one key. `client` refuses to send once the reconcile has expired."""

    key: Key
    client: Client
    events: Recorder
    deadline: Callable[[], float]
    new_version: str = ""
    """A resourceVersion at which the controller's `is_new` held, if one is known. It may be out of
    date, so it is good only as the precondition of a write."""
    waiting: Stopwatch = field(default_factory=Stopwatch)
    """The time spent waiting for a turn to run programs, which counts towards no timeout."""

    def check(self) -> None:
        """Raises if the reconcile has expired. Call it before any change outside the cluster."""
        if time.monotonic() >= self.deadline():
            raise ReconcileExpiredError("the pass ran out of time or lost its lease")

    def until(self, end: float) -> "ReconcileContext":
        """A copy of the context that expires no later than `end` on the monotonic clock, plus the
        time that it spends `waiting`."""

        def deadline() -> float:
            return min(end + self.waiting.seconds(), self.deadline())

        client = self.client.until(deadline)
        events = replace(self.events, client=client)
        return replace(self, client=client, events=events, deadline=deadline)

    def write_critical(self, write: Callable[[Client], T]) -> T:
        """Calls `write` even if the reconcile has expired, and retries through a brief outage. Use
        it to record something that has already happened and would otherwise be lost."""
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
    """A reconciler for the objects of one query, with its watches and queue settings.

    `reconcile` gets a key, never an event, and reads what it needs live. One key is never
    reconciled twice at once, but a reconcile may be repeated, or cut short between any two of its
    calls. To "wake" an object is to queue its key.
    """

    name: str
    query: Query | None
    """None for periodic work, which has one key, first due after `first_wait()` seconds."""
    reconcile: Callable[[ReconcileContext], Outcome]

    owns: Sequence[Kind] = ()
    """The controller runs only while the CRDs of these kinds exist and are labelled as ours."""

    rules: Sequence[Rule] = ()
    """The RBAC rules that the reconciler needs. Those for events, lists and watches are implied."""

    watches: Sequence[Query] = ()
    depends_on: Callable[[Object], Iterable[Dependency]] = lambda obj: ()
    """Any change to a dependency, of a kind in `watches`, wakes the object that named it."""

    significant: Mapping[Kind, Callable[[Object], Hashable]] = field(default_factory=dict)
    """For these watched kinds, only a change in this value, or a deletion, wakes anything."""

    ignores_status: bool = False
    """A change to the status alone of another watched object wakes nothing, if the object's kind
    has generations."""

    ignores_creation: bool = False
    """The creation of an object that has `owners` wakes nothing."""

    waking_annotations: Callable[[str], bool] | None = None
    """If set, a change to an object's own labels does not wake it, and a change to an annotation
    does only if the name passes this test. A kind without generations wakes on any change."""

    ignores_own_writes: bool = False
    """A reconcile's own writes do not wake its key, unless it ends in `Retry`. Set this only if
    `reconcile` leaves no work for those writes to start."""

    is_new: Callable[[Object], bool] = lambda obj: False
    """Whether a reconcile of the object would begin with a write that is known in advance. That
    reconcile gets `new_version`, and can take the write's reply in place of a read."""

    owners: Callable[[Object], Iterable[Key]] = lambda obj: ()
    """Given an object in `watches`, the keys that a change to that object wakes."""

    indirect: Collection[Kind] = ()
    """An object of these watched kinds also wakes the `owners` of the object that controls it. For
    example, a composed resource's connection Secret wakes the composite."""

    gather: float = 0.0
    """Seconds for which `owners` wait, so that a burst of changes brings one reconcile. In a
    backlog they also let other changes go first."""

    gather_dependencies: float = 0.0
    """The same, for those that `depends_on` wakes."""

    follows: Callable[[Object], Iterable[Followed]] = lambda obj: ()
    """Further kinds to watch, as metadata, for as long as any object names them. A change wakes
    its `owners`."""

    may_follow: Sequence[Rule] = ()
    """The RBAC rules that dispatch needs for `follows`, as far as they are known in advance."""

    spawns: Callable[[Object], Sequence["Controller"]] | None = None
    """The controllers that exist for as long as an object does, on dispatch and on every worker.
    Their `owns` should include this controller's."""

    gauges: Mapping[str, Callable[[Object], bool]] = field(default_factory=dict)
    """Gauges by name: each counts the objects that match its test."""

    first_wait: Callable[[], float] = lambda: 0.0

    settled: Callable[[Object], bool] = lambda obj: False
    """When the controller starts, settled objects keep their due time or get one within `poll`."""

    poll: float = 60.0
    backoff: Backoff = Backoff()  # noqa: RUF009 - a tuple, so not shared mutable state
    timeout: float = 90.0

    def __post_init__(self) -> None:
        if "/" in self.name:  # the queue joins it to a key with one
            raise ValueError(f"a controller's name cannot hold a slash: {self.name!r}")
