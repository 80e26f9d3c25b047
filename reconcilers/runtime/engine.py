"""Starts and stops controllers' watches at run time, and turns what they see into keys."""

import random
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from itertools import islice

import structlog

from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.controller import Controller, Dependency, Followed
from reconcilers.runtime.queue import (
    BACKGROUND,
    FOLLOW_UP,
    UNSETTLED,
    USUAL,
    Add,
    QueueItem,
    version_of,
)
from reconcilers.runtime.watches import ControllerWatch, Follower
from reconcilers.telemetry.gauges import ObjectGauges

log = structlog.get_logger(__name__)

# A reconcile writes these annotations itself, and needs no further reconcile for them. Waking on
# those around an external create would also defeat the backoff.
_WRITTEN_BY_RECONCILES = {meta.CREATE_PENDING, meta.CREATE_FAILED, meta.DATA_STATE}
# A person removes the first to recover from an interrupted create. The second guards data, and so
# must be put back at once.
_WAKE_WHEN_REMOVED = {meta.CREATE_PENDING, meta.DATA_STATE}
# A write that sets one of these, and nothing else of note, is followed by a write of the status.
_PROGRESS_MARKS = (meta.CREATE_PENDING, meta.CREATE_SUCCEEDED, meta.DATA_STATE)


class Engine:
    """Collects keys to reconcile until `take` is called, and calls `notify` for new ones."""

    def __init__(self, client: Client, notify: Callable[[], None]) -> None:
        self._client = client
        self._notify = notify
        self._running: dict[str, _RunningController] = {}

    def start(self, controller: Controller) -> None:
        """Does nothing if a controller of that name is running on the same query."""
        running = self._running.get(controller.name)
        if running and running.query != controller.query:
            self.stop(controller.name)
        if controller.name not in self._running:
            self._running[controller.name] = _RunningController(
                self._client, controller, self._notify
            )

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
        return {
            name: r.gauges.counts() for name, r in list(self._running.items()) if r.has_listed()
        }

    def take(self, limit: int) -> dict[QueueItem, Add]:
        """Takes up to `limit` keys from each controller whose watches have all listed."""
        return {
            QueueItem(name, key): add
            for name, running in self._running.items()
            for key, add in running.take(limit).items()
        }


class _RunningController:
    """One controller's watches. It keeps a fingerprint and the dependencies of each object."""

    def __init__(self, client: Client, controller: Controller, notify: Callable[[], None]) -> None:
        self.query = controller.query
        self._client = client
        self._controller = controller
        self._notify = notify
        self._stopped = False
        self._lock = threading.Lock()
        self._pending: dict[Key, Add] = {}
        self._fingerprints: dict[Key, int] = {}
        self._marks: dict[Key, tuple[str, ...]] = {}
        self._dependencies: dict[Key, set[Dependency]] = {}
        self._dependents: defaultdict[Dependency, set[Key]] = defaultdict(set)
        self._owners: dict[tuple[Query, Key], tuple[Key, ...]] = {}
        self._owners_by_uid: dict[str, tuple[Key, ...]] = {}
        self._significant: dict[tuple[Query, Key], Hashable] = {}
        self._progress: dict[tuple[Query, Key], tuple[int, tuple[str | None, ...]]] = {}
        self._followers: dict[Followed, tuple[Follower, set[Key]]] = {}
        self._settled: set[Key] = set()
        self.gauges = ObjectGauges(controller.gauges)
        own = client.narrow(controller.query) if controller.query else []
        others = [part for query in controller.watches for part in client.narrow(query)]
        self._own = [ControllerWatch(client, query, self._own_changed, notify) for query in own]
        self._watches = self._own + [
            ControllerWatch(client, q, self._other_changed, notify) for q in others
        ]
        if controller.query is None:
            # A new leader keeps the due time, or frequent restarts would put the work off for ever.
            first = Add(controller.first_wait(), BACKGROUND, unless_queued=True)
            self._wake(Key("", controller.name), first)
        for watch in self._watches:
            watch.list_watch.start()

    def stop(self) -> None:
        for watch in self._watches:
            watch.list_watch.stop()
        with self._lock:
            self._stopped = True
            for follower, _ in self._followers.values():
                follower.stop()

    def error(self) -> str:
        late = [
            watch for follower, _ in list(self._followers.values()) for watch in follower.watches
        ]
        return "; ".join(f"{w.query.kind.name}: {w.error}" for w in self._watches + late if w.error)

    def has_listed(self) -> bool:
        return all(watch.listed for watch in self._own)

    def take(self, limit: int) -> dict[Key, Add]:
        # Hold keys back until every watch has listed. No reconcile can then read a dependency
        # before its watch has begun, so the first list of a dependency need not wake anything.
        if not all(watch.listed for watch in self._watches):
            return {}
        with self._lock:
            taken = {key: self._pending.pop(key) for key in list(islice(self._pending, limit))}
            if self._pending:
                self._notify()
        return taken

    def _own_changed(self, watch: ControllerWatch, obj: Object, gone: bool) -> None:
        self.gauges.see(obj, gone=gone)
        key = Key.of(obj)
        with self._lock:
            before = self._fingerprints.pop(key, None)
            former_marks = self._marks.pop(key, ())
            if not gone:
                self._fingerprints[key] = hash(self._own_fingerprint(obj))
                self._marks[key] = tuple(_WAKE_WHEN_REMOVED & meta.annotations(obj).keys())
            lost_a_mark = any(mark not in meta.annotations(obj) for mark in former_marks)
            self._follow(key, None if gone else obj)  # which may go by the status
            if self._fingerprints.get(key) == before and not lost_a_mark:
                if watch.relisting:
                    # The object may have been paused, reconciled and resumed during the gap.
                    self._wake(key, Add(priority=BACKGROUND))
                return
            add = Add()
            try:
                dependencies = set() if gone else set(self._controller.depends_on(obj))
                # A new dependency may have changed before it was indexed here.
                if before is not None and dependencies <= self._dependencies.get(key, set()):
                    add = self._for_change(watch, obj, gone)
                self._index(key, dependencies)
                if not watch.listed:
                    add = self._at_start(obj)
                if not gone and self._controller.is_new(obj):
                    add = add._replace(new_version=obj["metadata"]["resourceVersion"])
            except Exception:
                # One malformed object must not stop the rest. Its reconcile will report the error.
                log.exception("cannot index", controller=self._controller.name, key=str(key))
            self._wake(key, add)

    def _own_fingerprint(self, obj: Object) -> Hashable:
        if not (waking := self._controller.waking_annotations):
            return _fingerprint(obj)
        annotations = {name: text for name, text in meta.annotations(obj).items() if waking(name)}
        metadata = obj["metadata"] | {"labels": {}, "annotations": annotations}
        return _fingerprint({"metadata": metadata})

    def _other_changed(self, watch: ControllerWatch, obj: Object, gone: bool) -> None:
        # Owners are remembered, because a deletion that a list found does not name the owner.
        place = watch.query, Key.of(obj)
        owners = tuple(self._controller.owners(obj))
        with self._lock:
            owners += self._indirect_owners(watch.query.kind, obj, () if gone else owners)
            former = self._owners.pop(place, ())
            if owners and not gone:
                self._owners[place] = owners
            if watch.late and not watch.listed:
                # A reconcile may have read the object before this watch began. Owners that have
                # been settled since the start have had no reconcile, and keep their due time.
                for key in set(owners) - self._settled:
                    if key in self._fingerprints:
                        self._wake(key, Add())
        is_created = bool(owners) and not (former or gone or watch.relisting)
        is_ignored = not watch.listed or (is_created and self._controller.ignores_creation)
        is_progress = self._is_progress(place, obj, gone) and not watch.relisting
        if not self._is_significant(place, obj, gone) or is_progress or is_ignored:
            return
        met, add = (
            _dependencies_met(watch.query.kind, obj, gone),
            self._for_change(watch, obj, gone),
        )
        delay = self._controller.gather_dependencies
        with self._lock:
            for dependency in met:
                for key in self._dependents.get(dependency, ()):
                    self._wake(key, Add(delay, FOLLOW_UP) if delay else add)
            for key in {*owners, *former}:
                if key in self._fingerprints:  # or else it is gone, or out of scope
                    gather = self._controller.gather
                    self._wake(key, Add(gather, FOLLOW_UP if gather else USUAL))

    def _for_change(self, watch: ControllerWatch, obj: Object, gone: bool) -> Add:
        # What a list finds may be the last of several changes.
        if gone or watch.relisting or not self._controller.ignores_own_writes:
            return Add()
        return Add(versions=frozenset([version_of(obj)]))

    def _indirect_owners(self, kind: Kind, obj: Object, direct: tuple[Key, ...]) -> tuple[Key, ...]:
        """Records an object's direct owners, and returns the owners of its controlling object. If
        the controlling object has not been seen yet, its arrival will wake those owners."""
        self._owners_by_uid.pop(obj["metadata"]["uid"], None)
        if direct and self._controller.indirect:
            self._owners_by_uid[obj["metadata"]["uid"]] = direct
        controller = meta.controller_of(obj) if kind in self._controller.indirect else None
        return self._owners_by_uid.get(controller["uid"], ()) if controller else ()

    def _is_progress(self, place: tuple[Query, Key], obj: Object, gone: bool) -> bool:
        """Whether a managed resource's reconcile has only marked how far it is. Those who wait for
        the resource would find nothing new."""
        with self._lock:
            before = self._progress.pop(place, None)
            if gone or "generation" not in obj["metadata"]:
                return False
            marks = tuple(map(meta.annotations(obj).get, _PROGRESS_MARKS))
            rest = hash(_fingerprint(obj, ignoring=_PROGRESS_MARKS))
            self._progress[place] = rest, marks
        if before is None or before[0] != rest:
            return False
        changed = [new for old, new in zip(before[1], marks, strict=True) if new != old]
        return bool(changed) and all(changed)

    def _is_significant(self, place: tuple[Query, Key], obj: Object, gone: bool) -> bool:
        significant = self._controller.significant.get(place[0].kind)
        if significant is None and self._controller.ignores_status:
            significant = _outside_status
        with self._lock:
            before = self._significant.pop(place, None)
            if gone or significant is None:
                return True
            self._significant[place] = now = (significant(obj),)
        return now != before

    def _at_start(self, obj: Object) -> Add:
        if self._controller.settled(obj):
            return Add(random.uniform(0, self._controller.poll), BACKGROUND, unless_queued=True)
        return Add(priority=UNSETTLED)

    def _index(self, key: Key, dependencies: set[Dependency]) -> None:
        for old in self._dependencies.pop(key, set()) - dependencies:
            self._dependents[old].discard(key)
            if not self._dependents[old]:
                del self._dependents[old]
        for new in dependencies:
            self._dependents[new].add(key)
        if dependencies:
            self._dependencies[key] = dependencies

    def _follow(self, key: Key, obj: Object | None) -> None:
        if self._stopped:  # a last delivery must not start a watch that nothing would stop
            return
        try:
            wanted = set(self._controller.follows(obj)) if obj else set()
        except Exception:
            log.exception("cannot index", controller=self._controller.name, key=str(key))
            return
        for new in wanted - self._followers.keys():
            self._followers[new] = Follower(self._client, new, self._other_changed), set()
        for followed, (follower, keys) in list(self._followers.items()):
            (keys.add if followed in wanted else keys.discard)(key)
            if not keys:
                follower.stop()
                del self._followers[followed]

    def _wake(self, key: Key, add: Add) -> None:
        is_settled = add.unless_queued and key in self._fingerprints
        (self._settled.add if is_settled else self._settled.discard)(key)
        self._pending[key] = add.merge(self._pending.get(key, add))
        self._notify()


def _dependencies_met(kind: Kind, obj: Object, gone: bool) -> set[Dependency]:
    met = {
        Dependency(kind),
        Dependency(kind, Key.of(obj)),
        Dependency(kind, controller=dig(meta.controller_of(obj), "uid") or ""),
        *(Dependency(kind, label=label) for label in meta.labels(obj).items()),
    }
    return met | {each._replace(only_deletion=True) for each in met if gone}


def _outside_status(obj: Object) -> int:
    return hash(_fingerprint(obj))


def _fingerprint(obj: Object, ignoring: Collection[str] = _WRITTEN_BY_RECONCILES) -> Hashable:
    """The parts of an object whose change starts a reconcile. The status is not among them."""
    metadata, annotations = obj["metadata"], meta.annotations(obj)
    return (
        metadata["uid"],
        metadata.get("generation") or metadata["resourceVersion"],
        frozenset(meta.labels(obj).items()),
        frozenset(item for item in annotations.items() if item[0] not in ignoring),
        meta.is_deleting(obj) and tuple(meta.finalizers(obj)),
    )
