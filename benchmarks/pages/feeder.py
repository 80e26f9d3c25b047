"""Stands in for the mirror and its cluster: puts the fleet through the real ingest code, then keeps
the heartbeat going and a few objects changing. A process of its own, as the mirror is."""

import itertools
import random
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

import django

from benchmarks import fleet
from reconcilers.resource.keys import Object, group_of
from xplane_admin.analysis import kinds
from xplane_admin.analysis.classify import classify
from xplane_admin.analysis.summary import Summary, summarise
from xplane_admin.mirror.feeds import BATCH
from xplane_admin.mirror.ingest import Ingest
from xplane_admin.mirror.news import Freshness
from xplane_admin.mirror.store import clusters, db

CLUSTER = "fleet"
CHANGES_A_SECOND = 10

Catalog = Mapping[kinds.GroupKind, kinds.KindInfo]


def feed(count: int) -> None:
    connection = db.connect()
    cursor = connection.cursor()
    clusters.take_over(cursor, CLUSTER, "https://fleet.example.org")
    catalog = kinds.catalog(filter(None, map(classify, fleet.crds())), None)
    ingest = Ingest(connection, CLUSTER)
    ingest.set_kinds(catalog)
    changing = _load(ingest, catalog, count)
    ingest.apply([Freshness(info) for info in catalog.values()])
    # As autovacuum would within a minute or two of such a load.
    cursor.execute("VACUUM (ANALYZE, SKIP_LOCKED)")
    for version in itertools.count(2):
        clusters.beat(cursor, CLUSTER, version="", not_checked={})
        changed = [_touched(next(changing), version) for _ in range(CHANGES_A_SECOND)]
        ingest.apply([_summary(catalog, obj) for obj in changed])
        time.sleep(1)


def _load(ingest: Ingest, catalog: Catalog, count: int) -> Iterator[Object]:
    """Returns some of the objects, without end. As in the mirror, the next batch is analysed
    while the last is written."""
    objects, rng, kept = fleet.objects(count), random.Random(0), []
    with ThreadPoolExecutor(1) as writer:
        writing: Future[None] | None = None
        while batch := list(itertools.islice(objects, BATCH)):
            kept += rng.choices(batch, k=10)
            summaries = [_summary(catalog, obj) for obj in batch]
            if writing:
                writing.result()
            writing = writer.submit(ingest.apply, summaries)
        if writing:
            writing.result()
    rng.shuffle(kept)
    return itertools.cycle(kept)


def _summary(catalog: Catalog, obj: Object) -> Summary:
    return summarise(CLUSTER, catalog[group_of(obj["apiVersion"]), obj["kind"]], obj)


def _touched(obj: Object, version: int) -> Object:
    return {**obj, "metadata": {**obj["metadata"], "resourceVersion": str(version)}}


if __name__ == "__main__":
    django.setup()
    feed(int(sys.argv[1]))
