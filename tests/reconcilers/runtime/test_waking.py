"""Which changes make the engine queue an object."""

import threading
from dataclasses import replace

import pytest

from reconcilers.kube.client import Query
from reconcilers.kube.errors import GoneError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key
from reconcilers.runtime.controller import Controller, Dependency, Done
from reconcilers.runtime.engine import Engine
from reconcilers.runtime.queue import Add, QueueItem, version_of
from tests.reconcilers.classic_provider import CLAIM, TOY
from tests.support import eventually

PENDING = {meta.CREATE_PENDING: "2026-01-01T00:00:00Z"}


@pytest.fixture
def watch(world):
    """Starts an engine on the test's claims, and takes the keys of its first list."""
    engines = []

    def start(client=world.client):
        engines.append(engine := Engine(client, lambda: None))
        engine.start(Controller("c", Query(CLAIM, world.namespace), lambda run: Done()))
        eventually(lambda: engine.take(10))
        return engine

    yield start
    for engine in engines:
        engine.stop("c")


@pytest.mark.parametrize("stamped_before_start", [True, False])
def test_removing_the_create_pending_annotation_wakes_the_object(
    world, watch, stamped_before_start
):
    claim = world.claim(metadata={"annotations": PENDING if stamped_before_start else {}})
    engine = watch()
    world.annotate(CLAIM, claim, PENDING)

    world.annotate(CLAIM, claim, {meta.CREATE_PENDING: None})

    assert eventually(lambda: engine.take(10)) == {QueueItem("c", claim): Add()}


def test_a_new_objects_key_comes_with_its_version(world, request):
    new, held = world.claim(), world.claim(metadata={"labels": {"held": "yes"}})
    query, engine = Query(CLAIM, world.namespace), Engine(world.client, lambda: None)
    engine.start(Controller("c", query, lambda run: Done(), is_new=lambda o: not meta.labels(o)))
    request.addfinalizer(lambda: engine.stop("c"))

    taken = eventually(lambda: engine.take(10))

    version = world.get(CLAIM, new)["metadata"]["resourceVersion"]
    assert {item.key: add.new_version for item, add in taken.items()} == {new: version, held: ""}


class ExpiringWatches:
    """A transport whose watches deliver nothing, and end with 410 Gone once `expire` is set."""

    def __init__(self, transport):
        self.transport = transport
        self.expire = threading.Event()

    def __getattr__(self, name):
        return getattr(self.transport, name)

    def send(self, method, path, **options):
        if options.get("stream"):
            self.expire.wait()
            raise GoneError(410, "Expired", "too old resource version")
        return self.transport.send(method, path, **options)


@pytest.mark.parametrize("annotations", [PENDING, {meta.PAUSED: "true"}])
def test_a_change_that_was_undone_while_the_watch_was_down_wakes_the_object(
    world, watch, annotations
):
    """A pass may have seen the change, and now waits for it to be undone."""
    claim, _untouched = world.claim(), world.claim()
    transport = ExpiringWatches(world.client.transport)
    engine = watch(replace(world.client, transport=transport))
    world.annotate(CLAIM, claim, annotations)
    world.annotate(CLAIM, claim, dict.fromkeys(annotations))

    transport.expire.set()

    assert list(eventually(lambda: engine.take(10))) == [QueueItem("c", claim)]


def test_a_progress_mark_wakes_no_dependent_and_other_changes_name_their_version(world):
    toy, later = world.toy(), world.toy()
    waiting = {world.claim().name: toy, world.claim().name: later}
    first, second = (QueueItem("c", Key(world.namespace, name)) for name in waiting)
    controller = Controller(
        "c",
        Query(CLAIM, world.namespace),
        lambda run: Done(),
        watches=[Query(TOY, metadata_only=True)],
        depends_on=lambda claim: [Dependency(TOY, waiting[claim["metadata"]["name"]])],
        ignores_own_writes=True,
    )
    engine = Engine(world.client, lambda: None)
    engine.start(controller)
    try:
        eventually(lambda: engine.take(10))
        world.annotate(TOY, toy, PENDING)
        world.annotate(TOY, later, PENDING | {"other": "change"})
        add = Add(versions=frozenset([version_of(world.get(TOY, later))]))
        assert eventually(lambda: engine.take(10)) == {second: add}

        world.annotate(TOY, toy, {meta.CREATE_PENDING: None})
        assert list(eventually(lambda: engine.take(10))) == [first]
    finally:
        engine.stop("c")
