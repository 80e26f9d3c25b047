"""The feed of one kind's objects, which is one watch for each namespace in scope."""

import threading
from collections.abc import Mapping, Sequence

from reconcilers.kube.client import Client, Query
from reconcilers.kube.watch import Seen
from reconcilers.resource.keys import Key, Object
from xplane_admin.analysis.choices import Absent, Role
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.objects.summary import identify, summarise
from xplane_admin.mirror.watch.feeds import Feed, Inbox, Watching, describe, is_forbidden
from xplane_admin.mirror.watch.messages import ObjectDeleted, SyncStatus


class ObjectFeed(Feed):
    def __init__(self, inbox: Inbox, cluster: str, info: KindInfo, scope: Sequence[str]) -> None:
        super().__init__(inbox)
        self._cluster = cluster
        self._info = info
        # Credentials need not cover an on-demand kind, or every kind of a mirror that is limited to
        # namespaces. A refusal is then no error to show.
        self._optional = bool(scope) or info.on_demand
        places = scope if scope and info.kind.namespaced else [""]
        self._parts = {namespace: _NamespaceWatch(inbox, self) for namespace in places}
        self._reporting = threading.Lock()

    def start(self, client: Client, known: Mapping[Key, Seen]) -> None:
        for namespace, part in self._parts.items():
            here = {key: seen for key, seen in known.items() if namespace in ("", key.namespace)}
            part.start(client, self._query(namespace), here, optional=self._optional)

    def stop(self) -> None:
        super().stop()
        for part in self._parts.values():
            part.stop()

    def changed(self, obj: Object) -> None:
        self.send(summarise(self._cluster, self._info, obj))

    def deleted(self, obj: Object) -> None:
        self.send(ObjectDeleted(identify(self._cluster, self._info, obj), self._info))

    def report(self) -> None:
        with self._reporting:
            if status := self._sync_status():
                self._tell(status)

    def _query(self, namespace: str) -> Query:
        return Query(self._info.kind, namespace, metadata_only=self._info.role is Role.SECRET)

    def _tell(self, status: SyncStatus) -> None:
        self.send(status)

    def _sync_status(self) -> SyncStatus | None:
        """The kind's status over all namespaces, or None until every namespace has answered."""
        parts = self._parts.values()
        if not all(part.has_answered for part in parts):
            return None
        covered = tuple(name for name, part in self._parts.items() if name and not part.is_refused)
        errors = [
            error for part in parts if (error := part.error) and not (covered and part.is_refused)
        ]
        if not errors:
            return SyncStatus(self._info, namespaces=covered)
        forbidden = all(map(is_forbidden, errors))
        skipped = Absent.NOT_CHECKED if forbidden and self._optional else ""
        return SyncStatus(self._info, describe(errors[0]), forbidden, covered, skipped)


class _NamespaceWatch(Watching):
    def __init__(self, inbox: Inbox, feed: ObjectFeed) -> None:
        super().__init__(inbox)
        self._feed = feed
        self.has_answered = False
        self.error: Exception | None = None

    @property
    def is_refused(self) -> bool:
        return is_forbidden(self.error)

    def start(
        self, client: Client, query: Query, known: dict[Key, Seen], *, optional: bool
    ) -> None:
        self._follow(client, query, known, optional=optional)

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
