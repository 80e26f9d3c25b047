"""Starts and stops controllers' watches at run time, and turns what they see into keys."""

import random
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable

import structlog

from reconcilers.kube.client import Client, Query
from reconcilers.kube.watch import ListWatch
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object
from reconcilers.runtime.controller import Controller, Dependency
from reconcilers.runtime.queue import BACKGROUND, Add, Item
from reconcilers.telemetry.census import Census

log = structlog.get_logger(__name__)

# A pass writes these around an external create. Waking on them would turn backoff into a spin.
_OWN_STAMPS = (meta.CREATE_PENDING, meta.CREATE_FAILED)


class Engine:
    """Collects keys until they are taken. `notify` is called whenever there are new ones."""

    def __init__(self, client: Client, notify: Callable[[], None]) -> None:
        self._client = client
        self._notify = notify
        self._running: dict[str, _Running] = {}

    def start(self, controller: Controller) -> None:
        """Does nothing if a controller of that name is running."""
        if controller.name not in self._running:
            self._running[controller.name] = _Running(self._client, controller, self._notify)

    def stop(self, name: str) -> None:
        """Does nothing if no controller of that name is running."""
        if running := self._running.pop(name, None):
            running.stop()

    def running(self) -> list[str]:
        return list(self._running)

    def error(self, name: str) -> str:
        """Why a running controller is missing changes, or an empty string."""
        running = self._running.get(name)
        return running.error() if running else ""

    def gauges(self) -> dict[str, dict[str, int]]:
        """Each controller's gauges, once it has seen all its objects."""
        return {name: r.census.counts() for name, r in list(self._running.items()) if r.counted()}

    def take(self, limit: int) -> dict[Item, Add]:
        """Up to `limit` keys per controller, from those whose watches have all listed."""
        return {
            Item(name, key): add
            for name, running in self._running.items()
            for key, add in running.take(limit).items()
        }


class _Running:
    """One controller's watches. It keeps a fingerprint and the dependencies of each object."""

    def __init__(self, client: Client, controller: Controller, notify: Callable[[], None]) -> None:
        self._controller = controller
        self._notify = notify
        self._lock = threading.Lock()
        self._pending: dict[Key, Add] = {}
        self._fingerprints: dict[Key, int] = {}
        self._dependencies: dict[Key, set[Dependency]] = {}
        self._dependents: defaultdict[Dependency, set[Key]] = defaultdict(set)
        self._owners: dict[tuple[Query, Key], tuple[Key, ...]] = {}
        self._significant: dict[tuple[Query, Key], Hashable] = {}
        self.census = Census(controller.gauges)
        own = client.narrow(controller.query) if controller.query else []
        others = [part for query in controller.watches for part in client.narrow(query)]
        self._own = [_Feed(client, query, self._own_changed, notify) for query in own]
        self._feeds = self._own + [_Feed(client, q, self._other_changed, notify) for q in others]
        if controller.query is None:
            # A new leader keeps the due time, or frequent restarts would put the work off for ever.
            first = Add(controller.first_wait(), BACKGROUND, unless_queued=True)
            self._wake(Key("", controller.name), first)
        for feed in self._feeds:
            feed.watch.start()

    def stop(self) -> None:
        for feed in self._feeds:
            feed.watch.stop()

    def error(self) -> str:
        return "; ".join(f"{f.query.kind.name}: {f.error}" for f in self._feeds if f.error)

    def counted(self) -> bool:
        return all(feed.listed for feed in self._own)

    def take(self, limit: int) -> dict[Key, Add]:
        # Holding keys back until then means that a pass cannot read a dependency which changes
        # before its watch has begun, so the first lists of dependencies need wake nothing.
        if not all(feed.listed for feed in self._feeds):
            return {}
        with self._lock:
            taken = {key: self._pending.pop(key) for key in list(self._pending)[:limit]}
            if self._pending:
                self._notify()
        return taken

    def _own_changed(self, feed: "_Feed", obj: Object, gone: bool) -> None:
        self.census.see(obj, gone=gone)
        key = Key.of(obj)
        with self._lock:
            before = self._fingerprints.pop(key, None)
            if not gone:
                self._fingerprints[key] = hash(_fingerprint(obj))
            if self._fingerprints.get(key) == before:
                return
            add = Add()
            try:
                self._index(key, set() if gone else set(self._controller.depends_on(obj)))
                if not feed.listed:
                    add = self._at_start(obj)
            except Exception:
                # One odd object must not stop the rest. Its own pass will say what is wrong.
                log.exception("cannot index", controller=self._controller.name, key=str(key))
            self._wake(key, add)

    def _other_changed(self, feed: "_Feed", obj: Object, gone: bool) -> None:
        # Remembered, because a deletion that a list found no longer says who the owner was.
        place = feed.query, Key.of(obj)
        owners = tuple(self._controller.owners(obj))
        with self._lock:
            former = self._owners.pop(place, ())
            if owners and not gone:
                self._owners[place] = owners
        if not self._matters(place, obj, gone) or not feed.listed:
            return
        kind = feed.query.kind
        met = {Dependency(kind, key, only) for key in (Key.of(obj), None) for only in (False, gone)}
        with self._lock:
            for dependency in met:
                for key in self._dependents.get(dependency, ()):
                    self._wake(key, Add())
            for key in {*owners, *former}:
                if key in self._fingerprints:  # or else it is gone, or out of scope
                    self._wake(key, Add())

    def _matters(self, place: tuple[Query, Key], obj: Object, gone: bool) -> bool:
        significant = self._controller.significant.get(place[0].kind)
        with self._lock:
            before = self._significant.pop(place, None)
            if gone or significant is None:
                return True
            self._significant[place] = now = (significant(obj),)
        return now != before

    def _at_start(self, obj: Object) -> Add:
        if self._controller.settled(obj):
            return Add(random.uniform(0, self._controller.poll), BACKGROUND, unless_queued=True)
        return Add(priority=BACKGROUND)

    def _index(self, key: Key, dependencies: set[Dependency]) -> None:
        for old in self._dependencies.pop(key, set()) - dependencies:
            self._dependents[old].discard(key)
            if not self._dependents[old]:
                del self._dependents[old]
        for new in dependencies:
            self._dependents[new].add(key)
        if dependencies:
            self._dependencies[key] = dependencies

    def _wake(self, key: Key, add: Add) -> None:
        self._pending[key] = add.merge(self._pending.get(key, add))
        self._notify()


class _Feed:
    """One watch, and whether it is working."""

    def __init__(
        self,
        client: Client,
        query: Query,
        handle: Callable[["_Feed", Object, bool], None],
        notify: Callable[[], None],
    ) -> None:
        self.query = query
        self.listed = False
        self.error = ""
        self.watch = ListWatch(client, query, self)
        self._handle = handle
        self._notify = notify

    def changed(self, obj: Object, *, listed: bool) -> None:
        self._handle(self, obj, False)

    def deleted(self, obj: Object) -> None:
        self._handle(self, obj, True)

    def synced(self) -> None:
        self.listed, self.error = True, ""
        self._notify()

    def failed(self, error: Exception) -> None:
        self.error = str(error)


def _fingerprint(obj: Object) -> Hashable:
    """What must change for a controller to be woken by its own kind. Status is not part of it."""
    metadata = obj["metadata"]
    return (
        metadata["uid"],
        metadata.get("generation") or metadata["resourceVersion"],
        frozenset(meta.labels(obj).items()),
        frozenset(item for item in meta.annotations(obj).items() if item[0] not in _OWN_STAMPS),
        meta.is_deleting(obj) and tuple(meta.finalizers(obj)),
    )
