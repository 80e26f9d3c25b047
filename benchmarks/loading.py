"""Puts the fleet into a cluster, or straight through the ingest code into the mirror's tables."""

import copy
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from benchmarks import fleet
from reconcilers.kube.client import Client
from reconcilers.kube.errors import KubeError
from reconcilers.resource.keys import CRD, NAMESPACE, SECRET, Key, Object
from xplane_admin.analysis.kinds import kind_info
from xplane_admin.analysis.kinds.classify import classify, is_established
from xplane_admin.analysis.objects.summary import summarise
from xplane_admin.mirror.store import clusters, db
from xplane_admin.mirror.sync.ingest import Ingest
from xplane_admin.mirror.watch.feeds import BATCH
from xplane_admin.mirror.watch.messages import SyncStatus

_T = TypeVar("_T")
_R = TypeVar("_R")


def in_parallel(work: Callable[[_T], _R], items: Iterable[_T], threads: int = 8) -> list[_R]:
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


@contextmanager
def filling(
    client: Client, crds: Sequence[Object]
) -> Iterator[Callable[[Iterable[list[Object]]], list[list[Object]]]]:
    """Installs the kinds in use and what the trees rest on, and gives what creates trees.

    The kinds get their status subresource last, so that each object takes one request. No garbage
    collector may be running.
    """
    used = crds[: len(fleet.IN_USE)]
    install(client, [without_subresources(crd) for crd in used])
    for name in (fleet.SYSTEM, *fleet.TEAMS):
        client.create(NAMESPACE, {"metadata": {"name": name}})
    for name in fleet.CONFIGS:
        client.create(
            SECRET, {"metadata": {"namespace": fleet.SYSTEM, "name": f"{name}-credentials"}}
        )
    _create(client, fleet.shared())
    yield lambda trees: in_parallel(lambda tree: _create(client, tree), trees)
    for crd in used:
        client.patch(CRD, Key.of(crd), {"spec": {"versions": crd["spec"]["versions"]}})


def into_database(
    connection: db.Connection, cluster: str, crds: Iterable[Object], objects: Iterable[Object]
) -> Callable[[Iterable[Object]], None]:
    """Analyses and writes in the mirror's own batches, and leaves the cluster fresh for 20 s.
    Returns what does the same for later versions."""
    cursor = connection.cursor()
    clusters.take_over(cursor, cluster, "https://127.0.0.1:6443")
    catalog = kind_info.catalog(filter(None, map(classify, crds)))
    by_name = {info.kind.kind: info for info in catalog.values()}
    ingest = Ingest(connection, cluster)
    ingest.set_kinds(catalog)

    def feed(versions: Iterable[Object]) -> None:
        summaries = (summarise(cluster, by_name[obj["kind"]], obj) for obj in versions)
        # As in the mirror, another thread analyses what comes next while a batch is written.
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(list, itertools.islice(summaries, BATCH))
            while batch := coming.result():
                coming = reader.submit(list, itertools.islice(summaries, BATCH))
                ingest.apply(batch)
        clusters.beat(cursor, cluster, version="v1.34.0", not_checked={})

    feed(objects)
    ingest.apply([SyncStatus(info) for info in catalog.values()])
    return feed


def without_subresources(crd: Object) -> Object:
    plain = copy.deepcopy(crd)
    del plain["spec"]["versions"][0]["subresources"]
    return plain


def install(client: Client, crds: Sequence[Object]) -> None:
    in_parallel(lambda crd: client.create(CRD, crd), crds, threads=4)
    for crd in crds:
        deadline = time.monotonic() + 180
        while not is_established(client.get(CRD, Key.of(crd))):
            if time.monotonic() > deadline:
                raise KubeError(f"{Key.of(crd)} was not established within 180 s")
            time.sleep(0.2)


def _create(client: Client, objects: Iterable[Object]) -> list[Object]:
    """The API server chooses uids, so owner references are corrected on the way."""
    uids: dict[str, str] = {}
    stored = []
    for obj in objects:
        del obj["metadata"]["resourceVersion"]
        for owner in obj["metadata"].get("ownerReferences", ()):
            owner["uid"] = uids[owner["uid"]]
        stored.append(client.create(fleet.IN_USE[obj["kind"]], obj))
        uids[obj["metadata"]["uid"]] = stored[-1]["metadata"]["uid"]
    return stored
