import threading

import pytest

from reconcilers.runtime import ownership, queue
from tests.reconcilers import classic_provider


@pytest.fixture(scope="package")
def toy_kinds(cluster):
    ownership.install(cluster.client, classic_provider.CRDS)
    yield
    cluster.uninstall(*classic_provider.CRDS)


@pytest.fixture
def world(cluster, toy_kinds):
    world = classic_provider.World(cluster)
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
