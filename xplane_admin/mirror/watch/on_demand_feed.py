"""The feed of a kind that is not Crossplane's, such as a Deployment that a composite composes.

It watches metadata alone, and fetches just the objects that something refers to. Of the others,
which may be every ConfigMap in the cluster, only names and versions are held.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace

from reconcilers.kube import decoding, discovery
from reconcilers.kube.client import Client, path
from reconcilers.kube.errors import NotFoundError
from reconcilers.resource.keys import Key, Kind, Object
from xplane_admin.analysis.choices import Absent, Role
from xplane_admin.analysis.ids import resource_id
from xplane_admin.analysis.kinds.kind_info import GroupKind, KindInfo
from xplane_admin.analysis.objects.summary import summarise
from xplane_admin.mirror.watch.feeds import Feed, Inbox, describe, is_forbidden
from xplane_admin.mirror.watch.messages import ObjectDeleted, SyncStatus
from xplane_admin.mirror.watch.objects import ObjectFeed

MAX_PAUSE = 15.0


class OnDemandFeed(Feed):
    """Fetches the wanted objects of one kind. One thread sends all messages, so the versions of an
    object stay in order."""

    def __init__(self, inbox: Inbox, cluster: str, key: GroupKind, scope: Sequence[str]) -> None:
        super().__init__(inbox)
        self._cluster = cluster
        self._scope = scope
        self.info = KindInfo(Kind(key[0], "", key[1], ""), Role.OTHER, on_demand=True)
        self._state = threading.Condition()
        self._wanted: frozenset[Key] = frozenset()
        self._due: set[Key] = set()
        self._status: SyncStatus | None = None
        self._pause = 0.0

    def start(self, client: Client) -> None:
        name = self.info.kind.kind
        threading.Thread(target=self._run, args=[client], name=name, daemon=True).start()

    def stop(self) -> None:
        super().stop()
        with self._state:
            self._state.notify()

    def want(self, keys: frozenset[Key]) -> None:
        if keys is self._wanted:
            return
        with self._state:
            self._due = (self._due & keys) | (keys - self._wanted)
            self._wanted = keys
            self._state.notify()

    def refetch(self, key: Key) -> None:
        with self._state:
            if key in self._wanted:
                self._due.add(key)
                self._state.notify()

    def set_status(self, status: SyncStatus) -> None:
        with self._state:
            self._status = status
            self._state.notify()

    def _run(self, client: Client) -> None:
        while not self.stopped.wait(self._pause):
            self._pause = min(2 * self._pause + 0.25, MAX_PAUSE)
            try:
                if kind := discovery.find(client, *self.info.key):
                    self.info = replace(self.info, kind=kind)
                    self._follow(client)
                else:
                    for key in self._wanted:
                        self._send_deleted(key)
                    self.send(SyncStatus(self.info, "no such kind", skipped=Absent.UNSERVED))
            except Exception as error:
                skipped = Absent.FORBIDDEN if is_forbidden(error) else ""
                self.send(SyncStatus(self.info, describe(error), bool(skipped), skipped=skipped))

    def _follow(self, client: Client) -> None:
        """Watches the kind and fetches what changes. Returns if the watch fails, since the kind may
        have gone or moved to another version."""
        with self._state:
            self._due, self._status = set(self._wanted), None
        metadata = _MetadataFeed(self._inbox, self._cluster, self.info, self._scope, self)
        metadata.start(client, {})
        sent = None
        try:
            while work := self._next(sent):
                status, key = work
                if status.error:
                    self.send(replace(status, skipped=Absent.FORBIDDEN if status.forbidden else ""))
                    return
                if key:
                    self._fetch(client, key, status.namespaces)
                    continue
                self.send(status)
                sent, self._pause = status, 0.25
        finally:
            metadata.stop()

    def _next(self, sent: SyncStatus | None) -> tuple[SyncStatus, Key | None] | None:
        """Waits for work: an object to fetch or, when none is due, a status to send. Returns None
        once the feed is stopped."""
        with self._state:
            while not self.stopped.is_set():
                if self._status and (self._due or self._status != sent):
                    return self._status, self._due.pop() if self._due else None
                self._state.wait()
        return None

    def _fetch(self, client: Client, key: Key, covered: Sequence[str]) -> None:
        kind = self.info.kind
        if bool(key.namespace) != kind.namespaced or (covered and key.namespace not in covered):
            return
        try:
            obj = client.request("GET", path(kind, key), decode=decoding.loads)
        except NotFoundError:
            self._send_deleted(key)
        else:
            self.send(summarise(self._cluster, self.info, obj))

    def _send_deleted(self, key: Key) -> None:
        self.send(ObjectDeleted(resource_id(self._cluster, *self.info.key, *key), self.info))


class _MetadataFeed(ObjectFeed):
    def __init__(
        self, inbox: Inbox, cluster: str, info: KindInfo, scope: Sequence[str], reader: OnDemandFeed
    ) -> None:
        super().__init__(inbox, cluster, info, scope)
        self._reader = reader

    def changed(self, obj: Object) -> None:
        self._reader.refetch(Key.of(obj))

    def deleted(self, obj: Object) -> None:
        self._reader.refetch(Key.of(obj))

    def _send_status(self, status: SyncStatus) -> None:
        if not self.stopped.is_set():
            self._reader.set_status(status)
