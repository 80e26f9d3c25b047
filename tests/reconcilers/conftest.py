import threading

import pytest

from reconcilers.kube.client import Query
from reconcilers.resource.keys import CRD, Key
from reconcilers.runtime import ownership, queue
from tests.reconcilers import toys
from tests.support import eventually


@pytest.fixture(scope="package")
def toy_kinds(cluster):
    ownership.install(cluster.client, toys.CRDS)
    yield
    for kind in (toys.CLAIM, toys.TOY, toys.SHELF):
        for obj in cluster.client.items(Query(kind)):
            if obj["metadata"].get("finalizers"):
                cluster.client.patch(kind, Key.of(obj), {"metadata": {"finalizers": None}})
    for crd in toys.CRDS:
        cluster.client.delete(CRD, Key.of(crd))
    eventually(lambda: not any(cluster.client.find(CRD, Key.of(crd)) for crd in toys.CRDS))


@pytest.fixture
def world(cluster, toy_kinds):
    world = toys.World(cluster)
    yield world
    world.clean_up()


@pytest.fixture
def redis(redis_url):
    with queue.connect(redis_url) as connection:
        yield connection


@pytest.fixture
def background():
    """Runs `function(stop)` on a thread, and returns a way to stop it early."""
    stoppers = []

    def start(function):
        stop = threading.Event()
        thread = threading.Thread(target=function, args=[stop], daemon=True)
        thread.start()

        def end():
            stop.set()
            thread.join(30)
            assert not thread.is_alive()

        stoppers.append(end)
        return end

    yield start
    for end in stoppers:
        end()
