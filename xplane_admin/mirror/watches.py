"""One watch for each mirrored kind, started a few at a time."""

import time
from collections.abc import Iterable, Mapping

from reconcilers.kube.client import Client
from xplane_admin.analysis.kinds import GroupKind, KindInfo
from xplane_admin.mirror.feeds import Inbox, Objects
from xplane_admin.mirror.ingest import Ingest

# Hundreds of first lists at once would be throttled, and would all hold a page in memory.
MAX_LISTING = 16
# A kind whose list hangs, as behind a dead conversion webhook, gives up its turn. Any sooner, and
# lists would pile up on an API server that is merely slow.
TURN = 10.0


class Watches:
    def __init__(self, client: Client, cluster: str, inbox: Inbox, ingest: Ingest) -> None:
        self._client = client
        self._cluster = cluster
        self._inbox = inbox
        self._ingest = ingest
        self._running: dict[GroupKind, Objects] = {}
        self._waiting: dict[GroupKind, KindInfo] = {}
        self._listing: dict[GroupKind, float] = {}

    def follow(self, catalog: Mapping[GroupKind, KindInfo]) -> None:
        different = {info.key: info for info in self._ingest.set_kinds(catalog)}
        removed = (self._running.keys() | self._waiting.keys()) - catalog.keys()
        self._stop(removed | different.keys())
        self._waiting.update(different)

    def answered(self, key: GroupKind) -> None:
        self._listing.pop(key, None)

    def start_some(self) -> None:
        now = time.monotonic()
        self._listing = {key: since for key, since in self._listing.items() if now - since < TURN}
        while self._waiting and len(self._listing) < MAX_LISTING:
            key, info = self._waiting.popitem()
            self._running[key] = Objects(self._inbox, self._cluster, info)
            self._running[key].start(self._client, self._ingest.known(info))
            self._listing[key] = now

    def stop(self) -> None:
        self._stop(list(self._running))

    def _stop(self, keys: Iterable[GroupKind]) -> None:
        for key in keys:
            self._waiting.pop(key, None)
            if feed := self._running.pop(key, None):
                feed.stop()
