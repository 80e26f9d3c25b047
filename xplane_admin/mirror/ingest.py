"""Turns one cluster's news into rows, a batch to a transaction.

A reader never sees an object without its roll-ups, or a kind called fresh before its objects.
"""

import uuid
from collections.abc import Collection, Mapping, Sequence

import psycopg

from reconcilers.kube.watch import Seen
from reconcilers.resource.keys import Key
from xplane_admin.analysis.absence import Coverage
from xplane_admin.analysis.events import Report
from xplane_admin.analysis.kinds import GroupKind, KindInfo
from xplane_admin.analysis.summary import Summary
from xplane_admin.mirror.news import Freshness, Gone, News
from xplane_admin.mirror.store import db, edges, kinds, resources, rollups, timeline


class Ingest:
    """The caller holds the cluster's lock. After an error, what this remembers may differ from
    what was committed, so it must be thrown away."""

    def __init__(self, connection: db.Connection, cluster: str) -> None:
        self._connection = connection
        self._cursor: db.Cursor = psycopg.Cursor(connection)
        self._cluster = cluster
        self._kinds: dict[GroupKind, KindInfo] = {}
        stored = kinds.load(self._cursor, cluster)
        self._kind_ids = {key: kind.id for key, kind in stored.items()}
        self._coverage = {key: kind.coverage for key, kind in stored.items()}
        # Every object of the on-demand kinds, in case something comes to refer to it.
        self._spare: dict[uuid.UUID, Summary] = {}

    def set_kinds(self, catalog: Mapping[GroupKind, KindInfo]) -> list[KindInfo]:
        """Takes every kind that the cluster serves. Returns those that must be listed anew."""
        different = [info for key, info in catalog.items() if self._kinds.get(key) != info]
        removed = self._kind_ids.keys() - catalog.keys()
        self._kinds = dict(catalog)
        with self._connection.transaction():
            added = self._save_kinds([info for info in different if not info.on_demand])
            kind_ids = [self._kind_ids.pop(key) for key in removed]
            for key in removed:
                del self._coverage[key]
            changed = self._write([], kinds.members(self._cursor, kind_ids))
            kinds.delete(self._cursor, kind_ids)
            self._roll_up(changed, added | removed)
        return different

    def known(self, info: KindInfo) -> dict[Key, Seen]:
        kind_id = self._kind_ids.get(info.key)
        return resources.known(self._cursor, kind_id, info) if kind_id else {}

    def apply(self, batch: Sequence[News]) -> None:
        versions = [news for news in batch if isinstance(news, Summary)]
        latest = {news.id: news for news in batch if isinstance(news, Summary | Gone)}
        present = [news for news in latest.values() if isinstance(news, Summary)]
        gone = {id for id, news in latest.items() if isinstance(news, Gone)}
        with self._connection.transaction():
            rechecked = self._mark([news for news in batch if isinstance(news, Freshness)])
            reports = [news for news in batch if isinstance(news, Report)]
            timeline.record_events(self._cursor, self._cluster, reports)
            # Before the write, while an object that this batch deletes still has its owner.
            timeline.record_conditions(self._cursor, self._cluster, versions)
            self._roll_up(self._write(present, gone), rechecked)

    def _save_kinds(self, infos: Collection[KindInfo]) -> set[GroupKind]:
        """Returns those that are new."""
        if infos:
            self._kind_ids.update(kinds.save(self._cursor, self._cluster, infos))
        added = self._kind_ids.keys() - self._coverage.keys()
        self._coverage.update(dict.fromkeys(added, Coverage(complete=False)))
        return added

    def _mark(self, updates: Sequence[Freshness]) -> set[GroupKind]:
        """Returns the kinds of which an absent object now means something else."""
        different = set()
        for news in updates:
            key = news.info.key
            if key not in self._kind_ids:
                # Credentials need not cover an on-demand kind, so that is no error to show.
                if news.forbidden:
                    continue
                self._save_kinds([news.info])
            kinds.mark(self._cursor, self._kind_ids[key], news)
            coverage = Coverage(not news.error, news.forbidden)
            if coverage != self._coverage[key]:
                self._coverage[key] = coverage
                different.add(key)
        return different

    def _write(self, present: Sequence[Summary], gone: set[uuid.UUID]) -> set[uuid.UUID]:
        """Returns the rows to roll up from."""
        rows = [summary for summary in present if not summary.info.on_demand]
        offered = {summary.id: summary for summary in present if summary.info.on_demand}
        self._spare.update(offered)
        for id in gone:
            self._spare.pop(id, None)

        relinked = edges.replace(self._cursor, self._cluster, rows, gone)
        spare = offered.keys() | {target for _, target in relinked if target in self._spare}
        wanted = edges.referred_to(self._cursor, spare)
        rows += [self._spare[id] for id in wanted]

        self._save_kinds({row.info for row in rows if row.info.key not in self._kind_ids})
        return (
            resources.upsert(self._cursor, self._cluster, self._kind_ids, rows)
            | resources.delete(self._cursor, gone | (spare - wanted))
            | {source for source, _ in relinked}
        )

    def _roll_up(self, changed: set[uuid.UUID], rechecked: set[GroupKind]) -> None:
        changed |= kinds.resting_on(self._cursor, self._cluster, rechecked)
        rollups.refresh(self._cursor, changed, self._coverage)
