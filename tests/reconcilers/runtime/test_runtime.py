"""Dispatch and drains together, with threads standing where Celery's messages would."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import structlog

from reconcilers.kube.client import Client, Query
from reconcilers.kube.lease import Elector
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, SECRET, Key
from reconcilers.runtime import interruption, ownership, stats, worker
from reconcilers.runtime.controller import Backoff, Controller, Dependency, Done, Followed, Retry
from reconcilers.runtime.dispatch import Dispatcher
from reconcilers.runtime.engine import Engine
from reconcilers.runtime.queue import (
    BACKGROUND,
    FOLLOW_UP,
    UNSETTLED,
    USUAL,
    Add,
    Lease,
    Queue,
    QueueItem,
)
from reconcilers.runtime.worker import QueueWorker
from tests.reconcilers.classic_provider import CLAIM, CRDS
from tests.reconcilers.kube.sinks import running_watches
from tests.support import eventually


@pytest.fixture
def start(world, redis, background):
    """Starts a dispatcher and a one-slot worker for a controller of the test's claims."""

    def start(reconcile, *, lease=15, on_stuck=lambda: None, **options):
        controller = Controller("c", Query(CLAIM, world.namespace), reconcile, **options)
        queue = Queue(redis, lease=lease)
        queue_worker = QueueWorker(world.client, queue, [controller], slots=1, on_stuck=on_stuck)
        slot = ThreadPoolExecutor(1)
        dispatcher = Dispatcher(
            world.client,
            queue,
            [controller],
            # A long term, because a new one would list again, and so repeat reconciles.
            elector=Elector(world.client, Key(world.namespace, "lease"), lease=60, deadline=50),
            wake=lambda: slot.submit(queue_worker.drain),
        )

        def run(stop):
            queue_worker.start()
            dispatcher.run(stop)
            queue_worker.stop()
            slot.shutdown()

        background(run)
        return dispatcher

    return start


class Reconciles(Counter):
    def __call__(self, run):
        self[run.key] += 1
        return Done()


def test_changes_wake_a_controller_but_its_own_status_and_stamps_do_not(world, start):
    reconciles, claim, marker = Reconciles(), world.claim(), world.claim()
    start(reconciles)
    eventually(lambda: reconciles[claim] == reconciles[marker] == 1)

    world.client.update_status(
        CLAIM, world.get(CLAIM, claim) | {"status": {"bindingPhase": "Bound"}}
    )
    marks = meta.CREATE_PENDING, meta.CREATE_FAILED, meta.DATA_STATE
    world.annotate(CLAIM, claim, dict.fromkeys(marks, "x"))
    world.annotate(CLAIM, marker, {"later": "than those"})
    eventually(lambda: reconciles[marker] == 2)
    assert reconciles[claim] == 1

    changes = [
        {"spec": {"colour": "red"}},
        {"metadata": {"labels": {"a": "b"}}},
        {"metadata": {"annotations": {meta.DATA_STATE: None}}},
    ]
    for count, change in enumerate(changes, 2):
        world.client.patch(CLAIM, claim, change)
        eventually(lambda count=count: reconciles[claim] == count)
    world.client.delete(CLAIM, claim)
    eventually(lambda: reconciles[claim] == 5)


def test_a_dependency_wakes_only_those_that_name_it(world, start):
    reconciles, claim, other = Reconciles(), world.claim(), world.claim()
    start(
        reconciles,
        watches=[Query(SECRET, world.namespace, metadata_only=True)],
        depends_on=lambda obj: [
            Dependency(SECRET, Key.of(obj), only_deletion=Key.of(obj) == other)
        ],
    )
    eventually(lambda: reconciles[claim] == reconciles[other] == 1)
    world.add(SECRET, other.name), world.add(SECRET, claim.name)
    eventually(lambda: reconciles[claim] == 2)
    assert reconciles[other] == 1
    world.client.delete(SECRET, other)
    eventually(lambda: reconciles[other] == 2)
    assert reconciles[claim] == 2


def test_a_dependency_on_a_label_or_a_controller_is_met_only_by_what_has_it(world, start):
    reconciles, by_label, by_controller, by_kind = Reconciles(), *(world.claim() for _ in range(3))
    owner = world.get(CLAIM, by_controller)
    wanted = {
        by_label: Dependency(SECRET, label=("tier", "gold")),
        by_controller: Dependency(SECRET, controller=owner["metadata"]["uid"]),
        by_kind: Dependency(SECRET),
    }
    start(
        reconciles,
        watches=[Query(SECRET, world.namespace, metadata_only=True)],
        depends_on=lambda obj: [wanted[Key.of(obj)]],
    )
    eventually(lambda: [reconciles[key] for key in wanted] == [1, 1, 1])
    meta.set_controller(controlled := {"metadata": {"namespace": world.namespace}}, owner)

    for metadata, expected in [
        ({"labels": {"tier": "tin"}}, [1, 1, 2]),
        ({"labels": {"a": "b", "tier": "gold"}}, [2, 1, 3]),
        (controlled["metadata"], [2, 2, 4]),
    ]:
        place = {"generateName": "s-", "namespace": world.namespace}
        world.client.create(SECRET, {"metadata": place | metadata})
        eventually(lambda expected=expected: [reconciles[key] for key in wanted] == expected)


def test_an_exception_is_retried_and_the_worker_lives(world, start):
    claim, attempts = world.claim(), []

    def reconcile(run):
        attempts.append(run.key)
        if len(attempts) < 3:
            raise RuntimeError("a bug")
        return Done()

    start(reconcile)
    eventually(lambda: attempts == [claim] * 3)


@pytest.mark.parametrize(
    ("outcome", "failures", "delay"),
    [(Retry(), 0, 1), (Retry(), 3, 8), (Retry(), 5000, 60), (Retry(soon=True), 0, worker.SOON)],
)
def test_the_backoff_doubles_to_its_cap(outcome, failures, delay):
    controller = Controller("backoff", Query(CLAIM), lambda run: outcome, backoff=Backoff(1, 60))
    lease = Lease(QueueItem("backoff", Key("", "a")), "token", 0, failures)
    queue = Mock(Queue, lease=15)
    queue.take.side_effect, queue.finish.return_value = [lease, None], None
    unconnected = Client(SimpleNamespace(context=SimpleNamespace(name="test")))
    QueueWorker(unconnected, queue, [controller], slots=1, on_stuck=lambda: None).drain()
    assert eventually(lambda: queue.finish.call_args).args[:2] == (lease, Add(delay))


def test_a_hung_pass_keeps_its_key_starves_no_other_and_is_reported(world, start, monkeypatch):
    monkeypatch.setattr(worker, "SLOW_AFTER", 0.1)
    reconciles, release, stuck = Reconciles(), threading.Event(), threading.Event()
    hung = [world.claim(), world.claim()]

    def reconcile(run):
        reconciles(run)
        if run.key in hung:
            release.wait()
        return Done()

    try:
        with monkeypatch.context() as patch:
            # A worker that is stuck takes no more keys, so that must wait for the healthy one.
            patch.setattr(interruption, "CLEAN_UP_TIME", 600)
            start(reconcile, lease=2, timeout=4, on_stuck=stuck.set)
            eventually(lambda: all(reconciles[key] for key in hung))
            world.annotate(CLAIM, hung[0], {"again": "please"})
            healthy = world.claim()
            eventually(lambda: reconciles[healthy])
        assert stuck.wait(30)  # by which time it has outlived more than two leases
        assert [reconciles[key] for key in hung] == [1, 1]
    finally:
        release.set()


def loaded_queue_worker(world, redis, reconcile, priorities):
    queue = Queue(redis)
    queue.prepare(never_used=True)
    adds = {
        QueueItem("c", Key("", name)): Add(0, priority) for name, priority in priorities.items()
    }
    queue.tick(1, ["c"], adds)
    controller = Controller("c", Query(CLAIM), reconcile)
    return QueueWorker(world.client, queue, [controller], slots=2, on_stuck=lambda: None)


@pytest.mark.parametrize(
    ("request_seconds", "own_seconds", "is_slow"), [(40, 0, False), (70, 0, True), (1, 25, True)]
)
def test_a_busy_api_server_makes_no_pass_slow_but_one_hung_request_does(
    world, monkeypatch, request_seconds, own_seconds, is_slow
):
    claim, clock = world.claim(), [0.0]
    for module in (worker, stats):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(worker, "SLOW_AFTER", 60)
    lease = Lease(QueueItem("c", claim), "token", 0, 0)
    running = worker.RunningReconcile(Controller("c", Query(CLAIM), Reconciles()), lease, 0, 0)
    send, seen = world.client.transport.send, []

    def slowly(*arguments, **options):
        clock[0] += request_seconds
        seen.append(running.slow)
        return send(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(world.client.transport, "send", slowly)
        for _ in range(3):
            running.stats.instrument(world.client).get(CLAIM, claim)
            clock[0] += own_seconds
    assert (running.slow, any(seen)) == (is_slow, request_seconds > 60)


def test_a_pass_sees_nothing_that_an_earlier_one_bound(world, redis):
    seen = []

    def reconcile(run):
        seen.append(structlog.contextvars.get_contextvars().get("left"))
        structlog.contextvars.bind_contextvars(left="behind")
        return Done()

    loaded_queue_worker(world, redis, reconcile, {"a": USUAL, "b": USUAL}).drain()
    eventually(lambda: seen == [None, None])


@pytest.mark.parametrize(("head_start", "poll_overlaps"), [(60, False), (0.05, True)])
def test_a_poll_waits_for_a_pass_over_a_change_but_only_briefly(
    world, redis, monkeypatch, head_start, poll_overlaps
):
    monkeypatch.setattr(worker, "HEAD_START", head_start)
    monkeypatch.setattr(worker, "SLOW_AFTER", 60)
    changing, polled, overlapped = threading.Event(), threading.Event(), []

    def reconcile(run):
        if run.key.name == "change":
            changing.set()
            eventually(lambda: polled.is_set() or queue_worker.status()["running"] == 2)
            overlapped.append(polled.wait(30 if poll_overlaps else 0.2))
        else:
            polled.set()
        return Done()

    queue_worker = loaded_queue_worker(
        world, redis, reconcile, {"change": USUAL, "poll": BACKGROUND}
    )
    with ThreadPoolExecutor(1) as slot:
        slot.submit(queue_worker.drain)
        assert changing.wait(30)
        queue_worker.drain()
    assert (overlapped, polled.is_set()) == ([poll_overlaps], True)


@pytest.mark.parametrize(
    ("priority", "writes", "is_paced"),
    [(BACKGROUND, False, True), (BACKGROUND, True, False), (USUAL, False, False)],
)
def test_only_polls_that_write_nothing_are_paced(
    world, redis, monkeypatch, priority, writes, is_paced
):
    monkeypatch.setattr(worker, "POLL_RATE", 1 / 600)
    monkeypatch.setattr(worker, "DRAIN_TIME", 60)
    monkeypatch.setattr(worker, "SLOW_AFTER", 60)
    reconciles, claim = Reconciles(), world.claim()

    def reconcile(run):
        run.client.get(CLAIM, claim)
        if writes:
            run.client.patch(CLAIM, claim, {})
        return reconciles(run)

    queue_worker = loaded_queue_worker(world, redis, reconcile, dict.fromkeys("abc", priority))
    with ThreadPoolExecutor(1) as slot:
        drained = slot.submit(queue_worker.drain)
        eventually(lambda: len(reconciles) >= 2)
        wait([drained], 0.2 if is_paced else 30)
        queue_worker.stop()
    assert len(reconciles) == (2 if is_paced else 3)


def test_the_queue_is_refilled_after_redis_is_wiped(world, start, redis):
    reconciles, claim = Reconciles(), world.claim()
    start(reconciles, lease=1)
    eventually(lambda: reconciles[claim])
    redis.flushdb()
    eventually(lambda: reconciles[claim] >= 2)


def test_a_controller_runs_only_while_its_crd_is_ours(world, start):
    crd, reconciles = Key("", CLAIM.name), Reconciles()
    world.client.patch(CRD, crd, {"metadata": {"labels": {meta.MANAGED_BY: "helm"}}})
    try:
        claim = world.claim()
        dispatcher = start(reconciles, owns=[CLAIM])
        assert CLAIM.name in eventually(lambda: dispatcher.status()["errors"].get("c"))
        assert (dispatcher.status()["controllers"], reconciles) == ([], {})

        before = [world.get(CRD, Key.of(each)) for each in CRDS]
        changed = [
            each | {"metadata": each["metadata"] | {"annotations": {"a": "b"}}} for each in CRDS
        ]
        with pytest.raises(ownership.InstallError, match=f"{CLAIM.name} was installed by somebody"):
            ownership.install(world.client, changed)
        assert [world.get(CRD, Key.of(each)) for each in CRDS] == before
    finally:
        world.client.patch(CRD, crd, {"metadata": {"labels": {meta.MANAGED_BY: meta.MANAGER}}})
    eventually(lambda: reconciles[claim])
    status = dispatcher.status()
    assert (status["leading"], status["controllers"], status["errors"]) == (True, ["c"], {})


def test_at_start_settled_objects_are_spread_over_a_poll_and_the_rest_run_now(world):
    settled, waiting = world.claim(colour="settled"), world.claim()
    engine = Engine(world.client, lambda: None)
    query = Query(CLAIM, world.namespace)
    engine.start(Controller("c", query, Reconciles(), settled=lambda obj: "colour" in obj["spec"]))
    adds = eventually(lambda: engine.take(10))
    engine.stop("c")

    assert adds[QueueItem("c", waiting)] == Add(0, UNSETTLED)
    assert 0 < adds[QueueItem("c", settled)].delay <= 60
    assert adds[QueueItem("c", settled)].unless_queued


def test_an_owner_that_gathers_changes_is_due_later(world):
    claim, engine = world.claim(), Engine(world.client, lambda: None)
    options = {"watches": [Query(SECRET, world.namespace)], "owners": lambda _: [claim]}
    engine.start(Controller("c", Query(CLAIM, world.namespace), Reconciles(), gather=7, **options))
    eventually(lambda: engine.take(10))
    world.add(SECRET)
    adds = eventually(lambda: engine.take(10))
    engine.stop("c")
    assert adds == {QueueItem("c", claim): Add(7, FOLLOW_UP)}


def test_one_controller_s_trouble_can_be_asked_for_and_stops_no_other(world, cluster):
    rule = {"apiGroups": [CLAIM.group], "resources": [CLAIM.plural], "verbs": ["list", "watch"]}
    engine = Engine(Client.connect(str(cluster.limited_kubeconfig([rule]))), lambda: None)
    claim = world.claim()
    good = Controller("good", Query(CLAIM, world.namespace), Reconciles())
    for controller in (good, good, replace(good, name="bad", watches=[Query(SECRET)])):
        engine.start(controller)

    assert list(eventually(lambda: engine.take(10))) == [QueueItem("good", claim)]
    eventually(lambda: "secrets is forbidden" in engine.error("bad"))
    assert (engine.running(), engine.error("good"), engine.take(10)) == (["good", "bad"], "", {})
    for name in ("good", "bad", "bad"):
        engine.stop(name)
    assert engine.running() == []


def test_an_object_spawns_a_controller_on_dispatch_and_workers_for_as_long_as_it_exists(
    world, start
):
    reconciles = Reconciles()
    secrets = Query(SECRET, world.namespace, metadata_only=True)
    dispatcher = start(
        Reconciles(), spawns=lambda obj: [Controller("spawned", secrets, reconciles)]
    )
    world.add(SECRET, "early")
    eventually(lambda: dispatcher.status()["controllers"] == ["c"])

    claim = world.claim()
    eventually(lambda: reconciles[Key(world.namespace, "early")] == 1)

    world.client.delete(CLAIM, claim)
    eventually(lambda: dispatcher.status()["controllers"] == ["c"])


def test_a_kind_is_followed_only_while_an_object_names_it(world, start):
    reconciles, claim = Reconciles(), world.claim()
    world.add(SECRET, claim.name)
    start(
        reconciles,
        follows=lambda obj: [Followed("v1", kind) for kind in meta.annotations(obj).values()],
        owners=lambda secret: [Key.of(secret)],
    )
    eventually(lambda: reconciles[claim] == 1)

    earlier = running_watches()  # the watches of other tests may still be ending

    def is_watched():
        return any(task.get_name() == "secrets" for task in running_watches() - earlier)

    world.annotate(CLAIM, claim, {"served": "Secret", "unserved": "Nonesuch"})
    eventually(lambda: reconciles[claim] >= 2 and is_watched())
    seen = reconciles[claim]
    world.annotate(SECRET, Key(world.namespace, claim.name), {"changed": "yes"})
    eventually(lambda: reconciles[claim] > seen)

    world.annotate(CLAIM, claim, {"served": None})
    eventually(lambda: not is_watched())


def test_a_name_that_the_queue_could_not_keep_is_refused():
    with pytest.raises(ValueError, match="cannot hold a slash: 'a/b'"):
        Controller("a/b", Query(CLAIM), Reconciles())
