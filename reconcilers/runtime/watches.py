"""The watches behind a running controller."""

import threading
from collections.abc import Callable
from typing import TypeAlias

from reconcilers.kube import discovery
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import KubeError
from reconcilers.kube.watch import MAX_PAUSE, ListWatch
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import Followed

Handler: TypeAlias = Callable[["ControllerWatch", Object, bool], None]
"""Called with the watch, an object, and whether the object was deleted."""


class ControllerWatch:
    """A controller's watch, and its health. A `late` watch began after reconciles could run."""

    def __init__(
        self,
        client: Client,
        query: Query,
        handle: Handler,
        notify: Callable[[], None],
        *,
        late: bool = False,
    ) -> None:
        self.query = query
        self.late = late
        self.listed = False
        self.relisting = False
        """Whether the change being delivered was found by a list after a gap in the watch."""
        self.error = ""
        self.list_watch = ListWatch(client, query, self)
        self._handle = handle
        self._notify = notify

    def changed(self, obj: Object, *, listed: bool) -> None:
        self.relisting = listed and self.listed
        self._handle(self, obj, False)

    def deleted(self, obj: Object) -> None:
        self.relisting = False
        self._handle(self, obj, True)

    def synced(self) -> None:
        self.listed, self.error = True, ""
        self._notify()

    def failed(self, error: Exception) -> None:
        self.error = str(error)


class Follower:
    """Watches a kind that is known only by name, as soon as the cluster serves that kind."""

    def __init__(self, client: Client, followed: Followed, handle: Handler) -> None:
        self.watches: list[ControllerWatch] = []
        self._client = client
        self._followed = followed
        self._handle = handle
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._find, name=followed.kind, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            for watch in self.watches:
                watch.list_watch.stop()

    def _find(self) -> None:
        api_version, name, labels = self._followed
        pause = 0.25
        while not self._stopped.is_set():
            try:
                kind = discovery.kind_of(self._client, api_version, name)
            except KubeError:  # the controller's own watch reports an outage
                kind = None
            if kind:
                self._start(Query(kind, labels=labels, metadata_only=True))
                return
            self._stopped.wait(pause := min(pause * 2, MAX_PAUSE))

    def _start(self, query: Query) -> None:
        with self._lock:
            if self._stopped.is_set():
                return
            self.watches = [
                ControllerWatch(self._client, part, self._handle, lambda: None, late=True)
                for part in self._client.narrow(query)
            ]
            for watch in self.watches:
                watch.list_watch.start()
