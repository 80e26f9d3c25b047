"""Kinds with no typed spec, descendants of any kind, and programs, on the real API server."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from reconcilers import (
    ANY_KIND,
    CustomKind,
    Finalizer,
    Key,
    Kind,
    Operator,
    ProgramError,
    Rule,
    builtin,
)
from reconcilers.kube.client import Client
from reconcilers.kube.errors import ApiError
from reconcilers.kube.events import Recorder
from reconcilers.kube.lease import Elector
from reconcilers.operators import programs
from reconcilers.resource import conditions, meta, rbac
from reconcilers.resource.keys import CRD
from reconcilers.runtime import ownership, worker
from reconcilers.runtime.controller import Done, ReconcileContext, RequeueAfter, Retry
from reconcilers.runtime.dispatch import Dispatcher
from reconcilers.runtime.engine import Engine
from reconcilers.runtime.queue import Queue
from tests.reconcilers.classic_provider import Tap
from tests.support import eventually
from tests.support.programs import family, have_ended, recorded
from xplane_admin.deploy import needs

APP = CustomKind("any.example.org/v1", "App", dict)
MADE = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made"}}


@pytest.fixture(scope="module")
def client(cluster):
    ownership.install(cluster.client, APP.crds())
    yield cluster.client
    cluster.client.delete(CRD, Key("", APP.kind.name))


@pytest.fixture
def namespace(cluster):
    return cluster.namespace()


@pytest.fixture
def app(client, namespace):
    def make(name="app", labels=None, **spec):
        metadata = {"name": name, "namespace": namespace, "labels": labels}
        head = {"apiVersion": APP.api_version, "kind": "App"}
        return Key.of(client.create(APP.kind, head | {"metadata": metadata, "spec": spec}))

    return make


def run(client, operator, key, deadline=lambda: math.inf):
    """The outcome of one reconcile, and its writes."""
    [controller] = operator.controllers([operator])
    tapped = replace(client, transport=(tap := Tap(client.transport)))
    context = ReconcileContext(key, tapped, Recorder(tapped, "test"), deadline)
    return controller.reconcile(context), tap.writes


def add_the_spec(ctx):
    for manifest in ctx.spec["objects"]:
        ctx.add(manifest)


def listed(client, key):
    return [each["kind"] for each in client.get(APP.kind, key)["status"].get("descendants", [])]


def test_any_kind_is_applied_pruned_and_cleaned_up_with_the_declared_rules(cluster, client, app):
    verbs = ["get", "list", "create", "patch", "delete"]
    rules = [Rule("", ["configmaps", "secrets"], verbs), Rule("scheduling.k8s.io", ["*"], verbs)]
    options = {"descendants": ANY_KIND, "rules": rules}
    pruning = Operator(APP, add_the_spec, prune=True, **options)
    granted = rbac.merge(needs.worker_rules(list(pruning.controllers([]))))
    limited = Client.connect(str(cluster.limited_kubeconfig(granted)))
    remote = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 1}
    priorities = Kind("scheduling.k8s.io", "v1", "PriorityClass", "priorityclasses")
    key = app("everything", objects=[MADE, {"apiVersion": "v1", "kind": "Secret"}, remote])

    eventually(lambda: isinstance(run(limited, pruning, key)[0], RequeueAfter), ignoring=[ApiError])
    assert listed(client, key) == ["PriorityClass", "ConfigMap", "Secret"]
    assert run(limited, pruning, key)[1] == []

    client.patch(APP.kind, key, {"spec": {"objects": [MADE, remote]}})
    run(limited, pruning, key)
    assert listed(client, key) == ["PriorityClass", "ConfigMap"]
    assert client.find(builtin.SECRET, key) is None

    client.patch(APP.kind, key, {"spec": {"objects": []}})
    run(limited, Operator(APP, add_the_spec, **options), key)
    assert listed(client, key) == ["PriorityClass", "ConfigMap"], "not pruned, so still owned"

    client.delete(APP.kind, key)
    run(limited, pruning, key)
    assert client.find(priorities, Key("", key.name)) is None
    assert client.find(APP.kind, key) is None


def test_a_kind_that_is_not_served_is_named_and_retried(client, app):
    key = app(objects=[{"apiVersion": "no.example.org/v1", "kind": "Thing"}])
    assert run(client, Operator(APP, add_the_spec, descendants=ANY_KIND), key)[0] == Retry()
    synced = conditions.find(client.get(APP.kind, key), "Synced")
    assert synced["message"] == "the cluster does not serve Thing (no.example.org/v1)"


def test_watches_follow_the_status_and_return_after_a_restart(client, app, namespace):
    operator = Operator(APP, add_the_spec, descendants=ANY_KIND)
    [controller] = operator.controllers([])
    key = app(objects=[MADE])
    for _ in ("first start", "restart"):
        engine = Engine(client.confined([namespace]), lambda: None)
        engine.start(controller)
        try:
            eventually(lambda: engine.take(9))  # noqa: B023 - called at once
            run(client, operator, key)
            for value in "abc":  # more changes than a watch's start could account for
                client.patch(builtin.CONFIG_MAP, Key(namespace, "made"), {"data": {"x": value}})
                assert [item.key for item in eventually(lambda: engine.take(9))] == [key]  # noqa: B023
        finally:
            engine.stop(controller.name)


def test_what_a_program_writes_to_the_status_stays_and_causes_no_conflict(client, app):
    theirs = {"type": "Ready", "status": "False", "detail": {"tasks": 3}}

    def play(ctx):
        ctx.set_condition("Running", True, "Running")
        ctx.send_conditions()
        live = client.get(APP.kind, key)
        assert conditions.is_true(live, "Running")
        live["status"]["conditions"].append(theirs)
        live["status"]["answer"] = {"is": 42}
        client.update_status(APP.kind, live)
        ctx.run(["true"])
        ctx.remove_condition("Running")
        ctx.set_status({"ours": 1})

    def clean_up(ctx):
        client.patch(APP.kind, key, {"metadata": {"labels": {"cleaned": "yes"}}})
        ctx.run(["true"])

    operator, key = Operator(APP, play, Finalizer("example.org/it", clean_up)), app()
    assert isinstance(run(client, operator, key)[0], RequeueAfter)
    status = client.get(APP.kind, key)["status"]
    assert (status["answer"], status["ours"]) == ({"is": 42}, 1)
    assert [each["type"] for each in status["conditions"]] == ["Ready", "Synced"]
    assert status["conditions"][0] == theirs

    client.delete(APP.kind, key)
    assert run(client, operator, key)[0] == Done()
    assert client.find(APP.kind, key) is None


def test_a_failure_keeps_what_was_tracked_and_the_status_that_was_asked_for(client, app, namespace):
    def fail(ctx):
        ctx.keep_status()
        ctx.track(MADE | {"metadata": {"name": "made", "namespace": namespace}}, watch=False)
        ctx.set_condition("Failure", True, "Failed")
        raise ProgramError("it broke")

    operator, key = Operator(APP, fail, descendants=ANY_KIND), app()
    assert run(client, operator, key)[0] == Retry()
    obj = client.get(APP.kind, key)
    assert conditions.is_true(obj, "Failure")
    assert conditions.find(obj, "Synced")["message"] == "it broke"
    assert listed(client, key) == ["ConfigMap"]
    assert list(next(iter(operator.controllers([]))).follows(obj)) == []


def test_the_operators_timeout_ends_every_process_and_keeps_what_was_tracked(
    client, app, namespace, tmp_path
):
    def hang(ctx):
        try:
            ctx.run(family(tmp_path / "pids"))
        finally:
            ctx.track(MADE | {"metadata": {"name": "made", "namespace": namespace}})

    run(client, Operator(APP, hang, descendants=ANY_KIND, timeout=1.5), key := app())
    eventually(lambda: have_ended(recorded(tmp_path / "pids")))
    assert "within 1.5 s" in conditions.find(client.get(APP.kind, key), "Synced")["message"]
    assert listed(client, key) == ["ConfigMap"]


def test_a_lost_lease_ends_every_process(client, app, tmp_path):
    operator = Operator(APP, lambda ctx: ctx.run(family(tmp_path / "pids")))
    outcome, _ = run(
        client, operator, app(), lambda: 0 if (tmp_path / "pids").exists() else math.inf
    )
    assert outcome == Retry()
    assert have_ended(recorded(tmp_path / "pids"))


def test_a_selector_and_a_period_for_each_object(client, app):
    cleaned = []
    operator = Operator(
        APP,
        Finalizer("example.org/it", cleaned.append),
        labels="tier in (web, db), !frozen",
        finalize_unselected=False,
        resync=lambda obj: obj["spec"]["every"],
    )
    key = app(labels={"tier": "db"}, every=30)
    assert 30 <= run(client, operator, key)[0].seconds <= 33

    client.patch(APP.kind, key, {"metadata": {"labels": {"frozen": "yes"}}})
    assert run(client, operator, key) == (Done(), [])
    assert (cleaned, meta.finalizers(client.get(APP.kind, key))) == ([], ["example.org/it"])
    client.patch(APP.kind, key, {"metadata": {"finalizers": []}})


def test_programs_take_turns_and_the_wait_counts_towards_no_timeout(
    client, app, namespace, redis, background, monkeypatch, tmp_path
):
    monkeypatch.setattr(programs, "TURNS", programs.Turns(2))
    monkeypatch.setattr(worker, "SLOW_AFTER", 0.1)
    errors, at_once = [], []

    def step(ctx):
        ctx.after(lambda ctx: errors.append(ctx.error))
        script = "touch $$; sleep 0.5; ls; rm $$"
        at_once.append(len(ctx.run(["sh", "-c", script], cwd=tmp_path).stdout.split()))

    keys = [app(f"app-{number}") for number in range(16)]  # 4 s in all
    controllers = list(Operator(APP, step, timeout=2.5).controllers([]))
    confined, queue = client.confined([namespace]), Queue(redis, lease=5)
    stuck, slots = threading.Event(), ThreadPoolExecutor(16)
    queue_worker = worker.QueueWorker(confined, queue, controllers, slots=16, on_stuck=stuck.set)
    dispatcher = Dispatcher(
        confined,
        queue,
        controllers,
        elector=Elector(confined, Key(namespace, "lease")),
        wake=lambda: slots.submit(queue_worker.drain),
    )

    def serve(stop):
        queue_worker.start()
        dispatcher.run(stop)
        queue_worker.stop()
        slots.shutdown()

    background(serve)
    eventually(lambda: len(errors) >= len(keys))
    assert (errors, max(at_once), stuck.is_set()) == ([None] * len(keys), 2, False)
    assert all(conditions.is_true(client.get(APP.kind, key), "Ready") for key in keys)
