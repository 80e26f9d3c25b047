"""Passes run in this process against a real Redis. Only one test needs a cluster."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import structlog
from prometheus_client.core import Metric
from redis import RedisError

from reconcilers import SPANS, add_tracer
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.resource.keys import SECRET, Key
from reconcilers.runtime import inspection
from reconcilers.runtime import worker as drain
from reconcilers.runtime.controller import Backoff, Controller, Done, RequeueAfter, Retry
from reconcilers.runtime.queue import Add, Queue, QueueItem
from reconcilers.runtime.reporter import Reporter
from reconcilers.telemetry import metrics, notes, spans
from reconcilers.telemetry.gauges import ObjectGauges
from tests.support import eventually
from tests.support.wheel import CHECKOUT
from xplane_admin.control import metrics as exposition
from xplane_admin.control import overview

KEY = Key("shop", "orders")
UNCONNECTED = Client(SimpleNamespace(context=SimpleNamespace(name="test")))


class Plane:
    def __init__(self, redis):
        self.redis = redis
        self.queue = Queue(redis)
        self.queue.prepare(never_used=True)

    def add(self, key=KEY, delay=0.0):
        self.queue.tick(0, ["c"], {QueueItem("c", key): Add(delay)})

    def worker(self, reconcile, client=UNCONNECTED, redact=lambda error, _: error, **options):
        controller = Controller("c", Query(SECRET), reconcile, backoff=Backoff(60, 60), **options)
        return drain.QueueWorker(
            client, self.queue, [controller], slots=1, on_stuck=lambda: None, redact=redact
        )

    def run(self, reconcile, key=KEY, **options):
        """One pass, by a worker that then stops."""
        self.add(key)
        worker = self.worker(reconcile, **options)
        worker.drain()
        worker.stop()

    def passes(self, key=KEY):
        return inspection.key_state_and_history(self.redis, "c", key)[1]

    def depth(self):
        depth = inspection.depths(self.redis, ["c"])["c"]
        return depth.due, depth.waiting, depth.backing_off, depth.running

    def figures(self):
        families: list[Metric] = exposition.shared(self.redis, overview.read(self.redis))
        samples = (sample for family in families for sample in family.samples)
        return {(s.name, *s.labels.values()): s.value for s in samples}


@pytest.fixture
def plane(redis, monkeypatch):
    # `drain` does not wait for a slow pass, whose record could then come after the assertions.
    monkeypatch.setattr(drain, "SLOW_AFTER", 60)
    metrics.take_unsent()
    return Plane(redis)


@pytest.fixture
def trace():
    removers = []
    yield lambda tracer: removers.append(add_tracer(tracer))
    for remove in removers:
        remove()


def raising(error):
    def fail(*_):
        raise error

    return fail


def giving_up(run):
    notes.failed("no such region", terminal=True)
    return Done()


def test_the_counters_add_up_over_workers_and_name_no_object(plane):
    for reconcile in (
        lambda run: Done(),
        lambda run: Done(),
        lambda run: RequeueAfter(60),
        raising(ConflictError(409, "Conflict", "changed")),
        raising(KubeError("unreachable")),
        raising(ZeroDivisionError()),
        giving_up,
    ):
        plane.run(reconcile)
    figures = plane.figures()
    expected = {
        ("controller_runtime_reconcile_total", "c", "success"): 2,
        ("controller_runtime_reconcile_total", "c", "requeue_after"): 1,
        ("controller_runtime_reconcile_total", "c", "requeue"): 1,
        ("controller_runtime_reconcile_total", "c", "error"): 3,
        ("controller_runtime_reconcile_errors_total", "c"): 3,
        ("controller_runtime_terminal_reconcile_errors_total", "c"): 1,
        ("controller_runtime_reconcile_panics_total", "c"): 1,
        ("controller_runtime_reconcile_time_seconds_count", "c"): 7,
        ("workqueue_adds_total", "c", "c"): 7,
        ("workqueue_retries_total", "c", "c"): 3,
        ("workqueue_queue_duration_seconds_count", "c", "c"): 7,
    }
    assert {name: figures[name] for name in expected} == expected
    assert not any(word in str(figures) for word in KEY)


def test_a_bucket_holds_what_is_at_or_below_its_bound(plane):
    for seconds in (-1, 5, 5.5, 9999):
        metrics.DELETION.observe("g", seconds=seconds)
    Reporter(plane.queue, "test").send([])
    name, figures = "crossplane_managed_resource_deletion_seconds", plane.figures()
    counts = [figures[f"{name}_bucket", "g", le] for le in ("1.0", "5.0", "10.0", "3600.0", "+Inf")]
    assert (counts, figures[f"{name}_sum", "g"]) == ([1, 2, 3, 3, 4], 10009.5)


@pytest.mark.parametrize("arrived", [False, True])
def test_a_batch_whose_answer_is_lost_counts_once(plane, monkeypatch, arrived):
    reporter, report = Reporter(plane.queue, "test"), plane.queue.report

    def unanswered(*arguments):
        if arrived:
            report(*arguments)
        raise RedisError

    metrics.ERRORS.add("c")
    with monkeypatch.context() as patch:
        patch.setattr(plane.queue, "report", unanswered)
        reporter.send([])
    metrics.ERRORS.add("c")
    reporter.send([])
    reporter.send([])
    assert plane.figures()["controller_runtime_reconcile_errors_total", "c"] == 2


def test_depth_and_next_turn_follow_a_key_through_the_queue(plane):
    def stands():
        turn, _ = inspection.key_state_and_history(plane.redis, "c", KEY)
        return turn.place, turn.due_at is not None, plane.depth()

    assert stands() == ("idle", False, (0, 0, 0, 0))
    plane.add(delay=60)
    plane.add(delay=30)
    assert stands() == ("waiting", True, (0, 1, 0, 0))
    plane.add()
    assert stands() == ("due", True, (1, 0, 0, 0))
    lease = plane.queue.take(["c"])
    assert stands() == ("running", False, (0, 0, 0, 1))
    plane.add()
    assert stands() == ("running", True, (1, 0, 0, 1))
    plane.queue.finish(lease, Add(60), failed=True)
    assert stands() == ("due", True, (1, 0, 0, 0))
    plane.queue.finish(plane.queue.take(["c"]), Add(60), failed=True)
    assert stands() == ("backing_off", True, (0, 0, 1, 0))
    plane.add()
    plane.queue.tick(0, [], {})  # its controller stops
    assert stands() == ("idle", False, (0, 0, 0, 0))


def test_a_hung_pass_counts_as_timed_out_once_and_before_it_ends(plane, monkeypatch):
    monkeypatch.setattr(drain, "SLOW_AFTER", 0.01)
    release = threading.Event()
    worker = plane.worker(lambda run: release.wait(30) and Done(), timeout=0.01)
    timeouts = "controller_runtime_reconcile_timeouts_total", "c"
    plane.add()
    worker.drain()
    plane.queue.lease = 1  # only now, or `drain` could take the key again when its lease ran out
    worker.start()
    eventually(lambda: plane.figures().get(timeouts))
    release.set()
    eventually(plane.passes)
    worker.stop()
    assert plane.figures()[timeouts] == 1


def test_drift_is_measured_from_another_workers_observation(plane):
    drifts = "crossplane_managed_resource_drift_seconds_count", "/v1, Kind=Secret"
    plane.run(lambda run: notes.corrected() or Done())
    assert drifts not in plane.figures()
    for note in (notes.in_sync, notes.corrected, notes.corrected):
        plane.run(lambda run, note=note: note() or Done())
    assert plane.figures()[drifts] == 1


def test_a_periodic_task_has_no_kind_and_is_counted_too(plane):
    task = Controller("c", None, lambda run: RequeueAfter(60))
    worker = drain.QueueWorker(UNCONNECTED, plane.queue, [task], slots=1, on_stuck=lambda: None)
    plane.add()
    worker.drain()
    worker.stop()
    assert plane.figures()["controller_runtime_reconcile_total", "c", "requeue_after"] == 1


def test_gauges_follow_changes_and_deletions():
    gauges = ObjectGauges(metrics.MANAGED_GAUGES)

    def see(name, ready, gone=False):
        status = {"conditions": [{"type": "Ready", "status": ready}]}
        gauges.see({"metadata": {"name": name}, "status": status}, gone=gone)

    for name in "abc":
        see(name, "True")
    see("b", "False")
    see("c", "True", gone=True)
    assert list(gauges.counts().values()) == [2, 1, 0]


def test_the_last_ten_passes_are_kept_under_the_id_that_the_logs_carry(plane):
    logged = []
    for _ in range(12):
        plane.run(lambda run: logged.append(structlog.contextvars.get_contextvars()) or Done())
    assert [one.run for one in plane.passes()] == [fields["run"] for fields in logged[:1:-1]]
    assert len({fields["run"] for fields in logged}) == 12


def test_no_secret_reaches_redis_or_the_log(plane, caplog):
    def failing(error):
        def reconcile(run):
            notes.conceal({"hunter2"})
            raise error

        return reconcile

    plane.run(
        failing(KubeError("hunter2 or swordfish " + "x" * 5000)),
        redact=lambda error, _: error.upper(),
    )
    plane.run(failing(ValueError("hunter2 or swordfish")))
    crashed, refused = (one.error for one in plane.passes())
    assert crashed == "crashed with ValueError: see the worker's log"
    assert (refused[:23], len(refused)) == ("[REDACTED] OR SWORDFISH", 1000)
    assert "ValueError: [redacted] or swordfish" in caplog.text


def test_a_span_starts_and_then_stops_or_fails(plane, trace):
    seen = []

    @contextmanager
    def tracer(name, attributes):
        seen.append((name, attributes["name"], attributes["run"]))
        try:
            yield
        except KubeError as error:  # not raised again, which must not hide it
            seen.append(str(error))
        else:
            seen.append("stop")

    trace(lambda name, attributes: tracer(name, attributes) if name == SPANS[0] else None)
    plane.run(lambda run: Done())
    plane.run(raising(KubeError("unreachable")))
    second, first = plane.passes()
    span = "reconciler.reconcile", "orders"
    assert seen == [(*span, first.run), "stop", (*span, second.run), "unreachable"]
    assert second.result == "error"


@pytest.mark.parametrize("at_start", [True, False])
def test_a_broken_tracer_changes_nothing(trace, at_start):
    @contextmanager
    def broken(name, attributes):
        try:
            if not at_start:
                yield
        finally:
            raise OSError("the collector is away")

    trace(broken)
    with spans.span("operator.run"):
        pass
    with pytest.raises(KeyError), spans.span("operator.run"):
        raise KeyError


def test_a_failure_to_account_for_a_pass_still_releases_its_key(plane):
    plane.run(lambda run: notes.failed("oops") or Retry(), redact=raising(RecursionError()))
    assert (plane.depth(), plane.passes()) == ((0, 0, 1, 0), [])


def test_passes_name_their_object_and_go_with_it(plane, cluster):
    key = Key(cluster.namespace(), "orders")
    secret = cluster.client.create(SECRET, {"metadata": key._asdict()})

    def reconcile(run):
        run.client.find(SECRET, run.key)
        run.client.find(SECRET, Key(key.namespace, "another"))
        notes.in_sync()
        return Done()

    plane.run(reconcile, key, client=cluster.client)
    assert [one.uid for one in plane.passes(key)] == [secret["metadata"]["uid"]]
    cluster.client.delete(SECRET, key)
    plane.run(reconcile, key, client=cluster.client)
    assert plane.redis.keys("*orders*") == []


def test_the_manual_lists_every_metric_and_span(plane):
    manual = (CHECKOUT / "docs/admin/observability.md").read_text()
    families = exposition.of_dispatch(plane.redis, {"leading": True})
    names = [family.name + "_total" * (family.type == "counter") for family in families]
    assert [n for n in (*names, *metrics.MANAGED_GAUGES, *SPANS) if f"`{n}`" not in manual] == []
