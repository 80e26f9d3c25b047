"""The feed of one kind's objects, which is one watch for each namespace in scope."""

import threading
from collections.abc import Mapping, Sequence

from reconcilers.kube.client import Client, Query
from reconcilers.kube.watch import Seen
from reconcilers.resource.keys import Key, Object
from xplane_admin.analysis.choices import Absent
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.objects.summary import identify, summarise
from xplane_admin.mirror.watch.feeds import Feed, Inbox, Watching, describe, is_forbidden
from xplane_admin.mirror.watch.messages import ObjectDeleted, SyncStatus

PAGE = 100


class ObjectFeed(Feed):
    """Watches one kind. Of an on-demand kind, such as Secret, it reads only the metadata."""

    def __init__(self, inbox: Inbox, cluster: str, info: KindInfo, scope: Sequence[str]) -> None:
        super().__init__(inbox)
        self._cluster = cluster
        self._info = info
        # Credentials need not cover an on-demand kind, or every kind of a mirror that is limited to
        # namespaces. A refusal is then no error to show.
        self._optional = bool(scope) or info.on_demand
        namespaces = scope if scope and info.kind.namespaced else [""]
        self._watches = {
            name: _NamespaceWatch(inbox, self._query(name), self, optional=self._optional)
            for name in namespaces
        }
        self._reporting = threading.Lock()

    def start(self, client: Client, known: Mapping[Key, Seen], *, is_new: bool = False) -> None:
        for namespace, watch in self._watches.items():
            here = {key: seen for key, seen in known.items() if namespace in ("", key.namespace)}
            watch.start(client, here, is_new=is_new)

    def stop(self) -> None:
        super().stop()
        for watch in self._watches.values():
            watch.stop()

    def changed(self, obj: Object) -> None:
        self.send(summarise(self._cluster, self._info, obj))

    def deleted(self, obj: Object) -> None:
        self.send(ObjectDeleted(identify(self._cluster, self._info, obj), self._info))

    def report(self) -> None:
        with self._reporting:
            if status := self._sync_status():
                self._send_status(status)

    def _query(self, namespace: str) -> Query:
        return Query(self._info.kind, namespace, metadata_only=self._info.on_demand, page_size=PAGE)

    def _send_status(self, status: SyncStatus) -> None:
        self.send(status)

    def _sync_status(self) -> SyncStatus | None:
        """The kind's status over all namespaces, or None until every namespace has answered."""
        watches = self._watches.values()
        if not all(watch.has_answered for watch in watches):
            return None
        covered = tuple(name for name, one in self._watches.items() if name and not one.is_refused)
        errors = [e for one in watches if (e := one.error) and not (covered and one.is_refused)]
        if not errors:
            return SyncStatus(self._info, namespaces=covered)
        forbidden = all(map(is_forbidden, errors))
        skipped = Absent.NOT_CHECKED if forbidden and self._optional else ""
        return SyncStatus(self._info, describe(errors[0]), forbidden, covered, skipped)


class _NamespaceWatch(Watching):
    def __init__(self, inbox: Inbox, query: Query, feed: ObjectFeed, *, optional: bool) -> None:
        super().__init__(inbox, query, optional=optional)
        self._feed = feed
        self.has_answered = False
        self.error: Exception | None = None

    @property
    def is_refused(self) -> bool:
        return is_forbidden(self.error)

    def changed(self, obj: Object, *, listed: bool) -> None:
        self._feed.changed(obj)

    def deleted(self, obj: Object) -> None:
        self._feed.deleted(obj)

    def synced(self) -> None:
        self._answer(None)

    def failed(self, error: Exception) -> None:
        self._answer(error)

    def _answer(self, error: Exception | None) -> None:
        self.error, self.has_answered = error, True
        self._feed.report()
