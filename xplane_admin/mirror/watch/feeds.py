"""Feeds, which read one cluster, and the queue from them to the writer.

A feed analyses what it reads, so a raw object or CRD is never queued or kept. Feeds only ever GET.
"""

import queue
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress

from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ApiError, KubeError, TimedOutError
from reconcilers.kube.watch import ListWatch, Seen
from reconcilers.resource.keys import CORE_EVENT, CRD, NAMESPACE, Key, Kind, Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.kinds.kind_info import GroupKind, KindInfo
from xplane_admin.analysis.objects import events
from xplane_admin.analysis.redaction.redact import redact_text
from xplane_admin.mirror.watch.messages import ClusterStatus, Message, NamespaceTerminating

BATCH = 250
PROBE_EVERY = 5.0
SILENCE = 70.0


class Inbox:
    """The queue from the feeds to the writer. The queue is bounded, so a slow database holds the
    watches back and memory stays level."""

    def __init__(self) -> None:
        self._queue: queue.Queue[tuple[Feed, Message]] = queue.Queue(BATCH)

    def put(self, feed: "Feed", message: Message) -> None:
        while not feed.stopped.is_set():
            with suppress(queue.Full):
                self._queue.put((feed, message), timeout=1)
                return

    def take(self, timeout: float) -> list[tuple["Feed", Message]]:
        """Waits for one message, and returns up to `BATCH` that are queued. Batches grow with
        load."""
        batch: list[tuple[Feed, Message]] = []
        with suppress(queue.Empty):
            batch.append(self._queue.get(timeout=timeout))
            while len(batch) < BATCH:
                batch.append(self._queue.get_nowait())
        # A stopped feed's messages are dropped. The feed that replaces it finds them again.
        return [(feed, message) for feed, message in batch if not feed.stopped.is_set()]


class Feed:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self.stopped = threading.Event()

    def stop(self) -> None:
        self.stopped.set()

    def send(self, message: Message) -> None:
        self._inbox.put(self, message)


class Probe(Feed):
    """Checks every few seconds that the cluster answers, since a dead watch looks like a quiet
    watch for a minute.

    An API server whose etcd hangs still gives its version and keeps its watches open, so the probe
    also makes a read that only etcd can answer.
    """

    version = ""
    readable: tuple[Kind, str] = CRD, ""
    """A kind that the credentials may list, and in which namespace."""

    def start(self, client: Client) -> None:
        threading.Thread(target=self._run, args=[client], name="probe", daemon=True).start()

    def _run(self, client: Client) -> None:
        while not self.stopped.is_set():
            try:
                self.version = _server_version(client)
                _read_storage(client, *self.readable)
            except KubeError as error:
                self.send(ClusterStatus(describe(error)))
                self.stopped.wait(1)
            else:
                self.send(ClusterStatus())
                self.stopped.wait(PROBE_EVERY)


class Watching(Feed):
    """A feed that runs one `ListWatch`, and is that watch's `Sink`."""

    def __init__(self, inbox: Inbox, query: Query, *, optional: bool = True) -> None:
        """`optional` says that the credentials need not allow the query."""
        super().__init__(inbox)
        self._query = query
        self._optional = optional
        self._watch: ListWatch | None = None

    def start(
        self, client: Client, known: dict[Key, Seen] | None = None, *, is_new: bool = False
    ) -> None:
        self._watch = ListWatch(
            client,
            self._query,
            self,
            known=known,
            silence=SILENCE,
            optional=self._optional,
            is_new=is_new,
        )
        self._watch.start()

    def stop(self) -> None:
        super().stop()
        if self._watch:
            self._watch.stop()
            self._watch = None  # it refers to this feed, and a cycle would outlast both

    def changed(self, obj: Object, *, listed: bool) -> None:
        raise NotImplementedError

    def deleted(self, obj: Object) -> None:
        raise NotImplementedError

    def synced(self) -> None:
        self.send(ClusterStatus())

    def failed(self, error: Exception) -> None:
        self.send(ClusterStatus(describe(error), is_forbidden(error)))


class Namespaces(Watching):
    """Reports which namespaces are terminating and, given a name, whether that namespace exists.
    Credentials need not cover namespaces, so a failure is not shown."""

    exists: bool | None = None

    def __init__(self, inbox: Inbox, name: str) -> None:
        selector = f"metadata.name={name}" if name else ""
        super().__init__(inbox, Query(NAMESPACE, fields=selector, metadata_only=True))
        self.name = name

    def changed(self, obj: Object, *, listed: bool) -> None:
        self.exists = True
        self.send(
            NamespaceTerminating(obj["metadata"]["name"], "deletionTimestamp" in obj["metadata"])
        )

    def deleted(self, obj: Object) -> None:
        self.exists = False
        self.send(NamespaceTerminating(obj["metadata"]["name"], False))

    def synced(self) -> None:
        self.exists = bool(self.exists)
        super().synced()

    def failed(self, error: Exception) -> None:
        pass


class Events(Watching):
    def __init__(
        self,
        inbox: Inbox,
        cluster: str,
        catalog: Mapping[GroupKind, KindInfo],
        namespace: str,
        crossplane_namespaces: Collection[str],
    ) -> None:
        super().__init__(inbox, Query(CORE_EVENT, namespace))
        self._cluster = cluster
        self._crossplane_namespaces = crossplane_namespaces
        self.catalog = catalog

    def changed(self, obj: Object, *, listed: bool) -> None:
        info = self.catalog.get(events.subject_kind(obj))
        if not info or info.role is Role.SECRET or not events.is_in_place(info, obj):
            return
        # Most of a cluster's events are about pods that run no package.
        if not info.runtime or Key.of(obj).namespace in self._crossplane_namespaces:
            self.send(events.read(self._cluster, info, obj))

    def deleted(self, obj: Object) -> None:
        """Does nothing: the cluster forgets an event within the hour, and the mirror keeps it."""


def _server_version(client: Client) -> str:
    return fields.text(client.within(2 * PROBE_EVERY).request("GET", "/version"), "gitVersion")


def _read_storage(client: Client, kind: Kind, namespace: str) -> None:
    """Raises if the API server cannot reach etcd. Lists one name, which needs no more rights than
    the watch has, and finds nothing."""
    query = Query(kind, namespace, fields="metadata.name=xplane-admin-probe", metadata_only=True)
    try:
        next(client.within(2 * PROBE_EVERY).pages(query))
    except (ApiError, TimedOutError) as error:
        # A refusal is about this kind or this moment, and the kind's own watch reports it.
        if not isinstance(error, ApiError) or error.status >= 500:
            why = f"the API server answers, but cannot read its storage (etcd): {error}"
            raise KubeError(why) from None


def is_forbidden(error: Exception | None) -> bool:
    return isinstance(error, ApiError) and error.status == 403


def describe(error: Exception) -> str:
    return fields.shorten(redact_text(str(error) or type(error).__name__), 1000)
