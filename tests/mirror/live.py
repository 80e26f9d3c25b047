"""Kinds on the real API server, and fixtures that mirror them from the test's own process."""

from datetime import timedelta

import pytest

from reconcilers.kube.client import Client
from reconcilers.resource.keys import CRD, Key, Kind
from tests.mirror import rows
from tests.support import eventually
from tests.support.cluster import unique
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.sync.writer import Writer

EVENTS = Kind("", "v1", "Event", "events", namespaced=True)
READ = ["get", "list", "watch"]


class World:
    """Kinds in an API group of their own."""

    def __init__(self, cluster):
        self.cluster, self.client = cluster, cluster.client
        self.group = f"{unique('mirror')}.example.org"
        self.kinds = {}

    def install(self, kind, *fields, **options):
        crd = rows.crd(kind, *fields, group=self.group, **options)
        self.cluster.install(crd)
        namespaced = options.get("namespaced", False)
        self.kinds[kind] = Kind(self.group, "v1", kind, crd["spec"]["names"]["plural"], namespaced)
        return crd

    def create(self, kind, name, conditions=rows.READY, **spec):
        obj = rows.make(kind, name, "", conditions, group=self.group, **spec)
        return self.client.create(self.kinds[kind], obj)

    def report(self, obj, conditions):
        patch = {"status": {"conditions": conditions}}
        self.client.patch(self.kinds[obj["kind"]], Key.of(obj), patch)

    def delete(self, obj):
        self.client.delete(self.kinds[obj["kind"]], Key.of(obj))

    def rows(self, cluster="live", **filters):
        return Resource.objects.with_staleness().filter(
            cluster=cluster, group=self.group, **filters
        )

    def fresh(self, **filters):
        return eventually(self.rows(stale=False, **filters).first)

    def stale(self, **filters):
        return eventually(self.rows(stale=True, **filters).first)


@pytest.fixture
def world(cluster):
    world = World(cluster)
    world.install("Bucket", categories=["managed"])
    yield world
    for kind in world.kinds.values():
        cluster.client.delete(CRD, Key("", kind.name))


@pytest.fixture
def start(cluster, transactional_db):
    writers = []

    def start(kubeconfig=cluster.kubeconfig, name="live", **options):
        client = Client.connect(str(kubeconfig))
        writers.append(Writer(name, client, retention=timedelta(days=1), **options))
        writers[-1].start()
        return writers[-1]

    yield start
    for writer in writers:
        writer.stop()
    for writer in writers:
        writer.join(20)


def stop(writer):
    writer.stop()
    writer.join(20)


def rule(group, *resources):
    return {"apiGroups": [group], "resources": list(resources), "verbs": READ}
