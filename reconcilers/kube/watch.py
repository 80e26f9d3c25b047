"""Lists and then watches the objects of a query, and recovers from every failure.

A `ListWatch` keeps only each object's uid and resourceVersion. That is enough to turn any relist
into the changes that were missed, and to report a deletion only once a complete list proves it.
"""

import random
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from typing import NamedTuple, Protocol

import structlog
import urllib3

from reconcilers.kube import decoding, errors, watch_slots
from reconcilers.kube.client import Client, Query, collection_path
from reconcilers.resource.keys import Key, Object
from reconcilers.telemetry import metrics

log = structlog.get_logger(__name__)

MAX_PAUSE = 15.0
MAX_PAUSE_IF_REFUSED = 60.0
_PAUSE_BETWEEN_TURNS = 1.0


class Sink(Protocol):
    """Receives one watch's changes, in order, on the watch's thread.

    A method that blocks delays the watch. If a method raises, the change is delivered again later.
    """

    def changed(self, obj: Object, *, listed: bool) -> None:
        """An object is new or different. `listed` says that a list found it, not the stream."""

    def deleted(self, obj: Object) -> None:
        """An object is gone. If a list showed that, `obj` has only its type, key and uid."""

    def synced(self) -> None:
        """The sink is up to date: a list is complete, or a failed stream is open again."""

    def failed(self, error: Exception) -> None:
        """Changes may be missing until the next `synced`. The watch keeps trying."""


class Seen(NamedTuple):
    uid: str
    version: str


class ListWatch:
    """Follows one query on a thread of its own.

    `known` is what the sink already holds, so that the first list delivers only differences.
    A stream that says nothing for `silence` seconds is reopened. If the watch is `optional`, a
    lack of permission is expected: it is not logged, and is tried less often.
    """

    def __init__(
        self,
        client: Client,
        query: Query,
        sink: Sink,
        *,
        known: dict[Key, Seen] | None = None,
        silence: float = 70.0,
        optional: bool = False,
    ) -> None:
        self._client = client
        self._query = query
        self._sink = sink
        self._known = dict(known or {})
        self._silence = silence
        self._optional = optional
        self._version: str | None = None
        self._failures = 0
        self._behind = True
        self._stream: urllib3.BaseHTTPResponse | None = None
        self._slots = watch_slots.of_this_process()
        self._has_own_slot = False
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=query.kind.name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns at once. A delivery that is already under way may still reach the sink."""
        self._stopped.set()
        if stream := self._stream:
            with suppress(OSError, RuntimeError, ValueError):  # it has just closed by itself
                stream.shutdown()

    def _run(self) -> None:
        while not self._stopped.is_set():
            started = time.monotonic()
            self._has_own_slot = self._has_own_slot or self._slots.take_own()
            try:
                with nullcontext() if self._has_own_slot else self._slots.shared:
                    self._list_and_watch()
            except errors.GoneError:
                self._version = None
            except Exception as error:
                self._fail(error)
                continue
            # A server that ends every stream at once must not make us spin.
            pause = started + 0.25 - time.monotonic()
            self._stopped.wait(pause if self._has_own_slot else _PAUSE_BETWEEN_TURNS)
        if self._has_own_slot:
            self._slots.release_own()

    def _list_and_watch(self) -> None:
        if self._stopped.is_set():  # while it waited for its turn
            return
        with metrics.watching(self._query.kind):
            if self._version is None:
                self._list()
            self._watch()

    def _fail(self, error: Exception) -> None:
        if self._stopped.is_set():
            return
        refused = self._optional and isinstance(error, errors.ApiError) and error.status == 403
        if not self._failures and not refused:
            unexpected = not isinstance(error, errors.KubeError)
            log.warning(
                "watch failed", kind=self._thread.name, error=str(error), exc_info=unexpected
            )
        # An error from the server may mean that our resourceVersion is unusable, so list again. A
        # cluster that was restored from a backup calls the version too large.
        if isinstance(error, errors.ApiError) and error.status != 429:
            self._version = None
        self._behind = True
        self._failures += 1
        with suppress(Exception):  # the sink may be what failed, and the watch must outlive it
            self._sink.failed(error)
        pause = min(
            0.25 * 2 ** min(self._failures, 10), MAX_PAUSE_IF_REFUSED if refused else MAX_PAUSE
        )
        self._stopped.wait(random.uniform(pause / 2, pause))

    def _list(self) -> None:
        absent = set(self._known)
        version = ""
        for items, version in self._client.pages(self._query):  # noqa: B007 - used after the loop
            for obj in items:
                if self._stopped.is_set():
                    return
                absent.discard(Key.of(obj))
                self._change(obj, listed=True)
        for key in absent:
            self._delete(self._tombstone(key))
        self._version = version
        self._caught_up()

    def _watch(self) -> None:
        if self._version is None:
            return
        # The server ends the stream first, so that a quiet kind is not mistaken for a dead link.
        life = max(1, int(self._silence * random.uniform(0.6, 0.85)))
        self._stream = stream = self._client.transport.send(
            "GET",
            collection_path(self._query.kind, self._query.namespace),
            query={
                **self._query.parameters(),
                "watch": "true",
                "allowWatchBookmarks": "true",
                "resourceVersion": self._version,
                "timeoutSeconds": str(life if self._has_own_slot else 1),
            },
            headers={"Accept": self._query.accept(as_list=False)},
            timeout=self._silence,
            stream=True,
        )
        try:
            if self._behind:
                self._caught_up()
            if not self._stopped.is_set():
                self._follow(stream)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise self._client.transport.unreachable(error) from None
        finally:
            self._stream = None
            stream.close()
            stream.release_conn()

    def _follow(self, stream: urllib3.BaseHTTPResponse) -> None:
        for line in lines(iter(lambda: stream.read1(1 << 16), b"")):
            if self._stopped.is_set():
                return
            self._handle(decoding.loads(line))
            self._failures = 0
        self._failures = 0

    def _handle(self, event: Object) -> None:
        obj: Object = event.get("object") or {}
        match event.get("type"):
            case "ADDED" | "MODIFIED":
                self._change(self._query.typed(obj), listed=False)
            case "DELETED":
                self._delete(self._query.typed(obj))
            case "BOOKMARK":
                pass
            case "ERROR":
                raise errors.from_status(obj.get("code", 500), obj)
            case unknown:
                log.warning("skipped a watch event", kind=self._thread.name, type=unknown)
                return
        self._version = obj["metadata"]["resourceVersion"]

    def _change(self, obj: Object, *, listed: bool) -> None:
        key = Key.of(obj)
        seen = Seen(obj["metadata"].get("uid", ""), obj["metadata"]["resourceVersion"])
        before = self._known.get(key)
        if before == seen:
            return
        if before and before.uid != seen.uid:
            self._delete(self._tombstone(key))
        self._sink.changed(obj, listed=listed)
        self._known[key] = seen

    def _delete(self, obj: Object) -> None:
        self._sink.deleted(obj)
        self._known.pop(Key.of(obj), None)

    def _tombstone(self, key: Key) -> Object:
        metadata = {"name": key.name, "uid": self._known[key].uid}
        if key.namespace:
            metadata["namespace"] = key.namespace
        return self._query.typed({"metadata": metadata})

    def _caught_up(self) -> None:
        self._sink.synced()
        self._behind = False


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The complete lines of a stream, however it was cut. An unfinished last line is dropped."""
    unfinished: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line = b"".join([*unfinished, end])
            unfinished.clear()
            if line.strip():
                yield line
        unfinished.append(rest)
