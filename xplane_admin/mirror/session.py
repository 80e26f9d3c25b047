"""One spell as a cluster's writer, which lasts as long as its database connection.

Nothing is carried from one session to the next. Each starts from the stored rows and lists the
cluster again, so it finds whatever was queued, in flight or missed when the last one ended.
"""

import time
from datetime import timedelta

from reconcilers.kube.client import Client
from xplane_admin.analysis import kinds
from xplane_admin.analysis.kinds import KindInfo
from xplane_admin.mirror import feeds
from xplane_admin.mirror.feeds import Definition, Status
from xplane_admin.mirror.ingest import Ingest
from xplane_admin.mirror.news import Freshness, News
from xplane_admin.mirror.store import clusters, db, timeline
from xplane_admin.mirror.watches import Watches

PRUNE_EVERY = 600.0


class Session:
    def __init__(
        self, connection: db.Connection, cluster: str, client: Client, *, retention: timedelta
    ) -> None:
        self._cursor = connection.cursor()
        self._cluster = cluster
        self._client = client
        self._retention = retention
        self._inbox = feeds.Inbox()
        self._ingest = Ingest(connection, cluster)
        self._watches = Watches(client, cluster, self._inbox, self._ingest)
        self._probe = feeds.Probe(self._inbox)
        self._definitions = feeds.Definitions(self._inbox)
        self._events = feeds.Events(self._inbox, cluster, {})
        self._classified: dict[str, KindInfo] = {}
        self._catalog: dict[kinds.GroupKind, KindInfo] = {}
        self._catalog_is_old = True
        self._errors: dict[feeds.Feed, str] = {}
        self._not_checked: dict[str, str] = {}
        self._prune_at = 0.0

    def start(self) -> None:
        self._probe.start(self._client)
        self._definitions.start(self._client)

    def stop(self) -> None:
        for part in (self._probe, self._definitions, self._events, self._watches):
            part.stop()

    def step(self) -> None:
        """Writes one batch, waiting briefly for there to be one."""
        news: list[News] = []
        reported = False
        for feed, message in self._inbox.take(timeout=0.5):
            if isinstance(message, Definition):
                self._define(message)
            elif isinstance(message, Status):
                self._note(feed, message.error)
                reported = True
            else:
                news.append(message)
                if isinstance(message, Freshness):
                    self._answered(message)
        if news:
            self._ingest.apply(news)
        # Only a complete list of CRDs proves that a kind is gone.
        if self._catalog_is_old and self._errors.get(self._definitions) == "":
            self._catalog = kinds.catalog(self._classified.values())
            self._watches.follow(self._catalog)
            self._catalog_is_old = False
        self._watches.start_some()
        # The probe's word comes through the same queue as the objects, so a heartbeat also
        # shows that the queue moves.
        if reported:
            self._report()
            self._tidy()

    def _define(self, definition: Definition) -> None:
        if self._classified.get(definition.name) == definition.info:
            return
        self._catalog_is_old = True
        if definition.info:
            self._classified[definition.name] = definition.info
        else:
            del self._classified[definition.name]

    def _note(self, feed: feeds.Feed, error: str) -> None:
        if feed is self._events:
            self._not_checked["events"] = error
        else:
            self._errors[feed] = error

    def _answered(self, news: Freshness) -> None:
        self._watches.answered(news.info.key)
        if news.info.on_demand:
            self._not_checked[news.info.kind.plural] = news.error

    def _report(self) -> None:
        if error := self._errors.get(self._probe) or self._errors.get(self._definitions):
            clusters.fail(self._cursor, self._cluster, error)
        elif self._catalog and self._probe in self._errors:
            reasons = {what: why for what, why in self._not_checked.items() if why}
            version = self._probe.version
            clusters.beat(self._cursor, self._cluster, version=version, not_checked=reasons)
        else:
            self._cursor.execute("SELECT")  # or PostgreSQL would end the session as idle

    def _tidy(self) -> None:
        # Events about a kind that was not yet known were passed over, so they are listed again.
        if self._catalog.keys() - self._events.catalog.keys():
            self._events.stop()
            self._events = feeds.Events(self._inbox, self._cluster, self._catalog)
            self._events.start(self._client)
        self._events.catalog = self._catalog
        if time.monotonic() >= self._prune_at:
            timeline.prune_events(self._cursor, self._retention)
            self._prune_at = time.monotonic() + PRUNE_EVERY
