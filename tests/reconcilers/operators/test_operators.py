"""Operators and tasks on the real API server, holding only the rules that they declare."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from examples import scheduler, websites
from reconcilers import Client, Key, Operator, Query, Task, builtin
from reconcilers.kube.errors import ApiError, OutOfScopeError
from reconcilers.kube.events import Recorder
from reconcilers.kube.lease import Elector
from reconcilers.resource import conditions, meta, rbac
from reconcilers.resource.keys import CRD, EVENT
from reconcilers.runtime import ownership, plugins
from reconcilers.runtime.controller import Done, ReconcileContext, RequeueAfter, Retry
from reconcilers.runtime.dispatch import Dispatcher
from reconcilers.runtime.engine import Engine
from reconcilers.runtime.queue import Queue
from reconcilers.runtime.worker import QueueWorker
from tests.reconcilers import classic_provider
from tests.support import eventually
from xplane_admin.deploy import needs

SITE = websites.WEBSITE.kind


@pytest.fixture(scope="module")
def admin(cluster):
    ownership.install(cluster.client, websites.OPERATOR.crds())
    yield cluster.client
    cluster.client.delete(CRD, Key("", SITE.name))


@pytest.fixture
def namespace(cluster):
    return cluster.namespace()


class Driver:
    """Runs a declaration's passes one at a time, and notes each request."""

    def __init__(self, cluster, declaration, *namespaces, limited=False):
        [self.controller] = controllers = plugins.assemble([declaration]).controllers
        rules = rbac.merge([*needs.worker_rules(controllers), *needs.dispatch(controllers)])
        kubeconfig = cluster.limited_kubeconfig(rules) if limited else cluster.kubeconfig
        self.client = Client.connect(str(kubeconfig)).confined(namespaces)
        self.requests = []
        send = self.client.transport.send

        def noting(method, path, **options):
            self.requests.append((method, path))
            return send(method, path, **options)

        self.client.transport.send = noting

    def run(self, key=Key("", "task")):  # noqa: B008 - a tuple
        self.requests.clear()
        events = Recorder(self.client, self.controller.name)
        return self.controller.reconcile(
            ReconcileContext(key, self.client, events, lambda: float("inf"))
        )

    def settle(self, key):
        """A run may meet a conflict with Kubernetes' controllers, or RBAC not yet in force."""
        eventually(lambda: not isinstance(self.run(key), Retry), ignoring=[ApiError])

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]


def create(client, kind, namespace, name, labels=None, **fields):
    metadata = {"name": name, "labels": labels} | ({"namespace": namespace} if namespace else {})
    obj = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **fields}
    return Key.of(client.create(kind, obj))


def site(client, namespace, name="home"):
    return create(client, SITE, namespace, name, spec={"html": "hello"})


@pytest.mark.walk
def test_the_example_converges_then_writes_nothing_and_repairs_drift(cluster, admin, namespace):
    driver, key = Driver(cluster, websites.OPERATOR, limited=True), site(admin, namespace)
    driver.settle(key)
    obj = admin.get(SITE, key)
    assert conditions.find(obj, "Ready")["message"] == "0 of 1 are up"
    assert obj["status"]["url"] == f"http://home.{namespace}.svc"
    assert meta.is_controlled_by(admin.get(builtin.SERVICE, key), obj)
    managers = {(m["manager"], m["operation"]) for m in obj["metadata"]["managedFields"]}
    assert (SITE.name, "Apply") in managers
    events = [
        e for e in admin.items(Query(EVENT, namespace)) if e["regarding"]["kind"] == "Website"
    ]
    assert {(e["action"], e["related"]["kind"]) for e in events} == {
        ("Add", kind) for kind in ("ConfigMap", "Deployment", "Service")
    }

    admin.patch(builtin.CONFIG_MAP, key, {"data": {"theirs": "stays"}})
    assert isinstance(driver.run(key), RequeueAfter)
    assert driver.writes == []

    admin.patch(builtin.CONFIG_MAP, key, {"data": {"index.html": None}})
    admin.patch(builtin.DEPLOYMENT, key, {"spec": {"replicas": 7}})
    # Ours, put back beside this one, would need a name: the server refuses, and the status says so.
    moved = {"name": "moved", "port": 81}
    admin.patch(builtin.SERVICE, key, {"spec": {"ports": [moved]}})
    eventually(lambda: driver.run(key) and "cannot apply Service" in str(admin.get(SITE, key)))
    admin.delete(builtin.SERVICE, key)
    driver.settle(key)
    assert admin.get(builtin.CONFIG_MAP, key)["data"] == {"index.html": "hello", "theirs": "stays"}
    assert admin.get(builtin.DEPLOYMENT, key)["spec"]["replicas"] == 1
    assert admin.get(builtin.SERVICE, key)["spec"]["ports"][0]["port"] == 80

    admin.patch(SITE, key, {"spec": {"replicas": 0}})
    driver.settle(key)
    assert conditions.is_true(admin.get(SITE, key), "Ready")
    driver.run(key)
    assert driver.writes == []


def test_values_that_the_server_rewrites_cause_no_write(cluster, admin, namespace):
    password = ["one"]

    def step(ctx):
        ctx.add({"apiVersion": "v1", "kind": "Secret", "stringData": {"password": password[0]}})
        spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1024Mi"}}}
        ctx.add({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec})

    kinds = [builtin.SECRET, builtin.PERSISTENT_VOLUME_CLAIM]
    driver = Driver(cluster, Operator(websites.WEBSITE, step, descendants=kinds))
    driver.settle(key := site(admin, namespace))
    driver.run(key)
    assert driver.writes == []
    password[0] = "two"
    driver.settle(key)
    assert admin.get(builtin.SECRET, key)["data"] == {"password": "dHdv"}


def test_a_refused_status_is_reported_and_a_vanished_object_is_not(cluster, admin, namespace):
    def drive(kind, step, key):
        errors = []
        operator = Operator(kind, step, lambda ctx: ctx.after(lambda c: errors.append(c.error)))
        return Driver(cluster, operator).run(key), errors[0]

    key = site(admin, namespace)
    assert drive(websites.WEBSITE, lambda ctx: ctx.set_status({"typo": 1}), key)[0] == Retry()
    assert ".status.typo" in conditions.find(admin.get(SITE, key), "Synced")["message"]
    assert drive(websites.WEBSITE, lambda ctx: admin.delete(SITE, key), key)[1] is None

    key = create(admin, builtin.CONFIG_MAP, namespace, "plain")
    _, error = drive(builtin.CONFIG_MAP, lambda ctx: ctx.set_status({"a": 1}), key)
    assert str(error) == "configmaps has no status subresource"


def pod(client, namespace, name, labels=None, scheduler="by-zone"):
    if not client.find(builtin.SERVICE_ACCOUNT, Key(namespace, "pods")):
        create(client, builtin.SERVICE_ACCOUNT, namespace, "pods")
    spec = {"schedulerName": scheduler, "containers": [{"name": "c", "image": "none"}]}
    spec["serviceAccountName"] = "pods"
    return create(client, builtin.POD, namespace, name, labels, spec=spec)


def test_on_a_core_kind_it_holds_only_the_status_that_it_set(cluster, admin, namespace):
    key = pod(admin, namespace, "gated")
    theirs = {"conditions": [{"type": "Theirs", "status": "True"}]}
    admin.update_status(builtin.POD, admin.get(builtin.POD, key) | {"status": theirs})
    operator = Operator(builtin.POD, lambda ctx: ctx.set_condition("example.org/Ok", True, "Ok"))
    driver = Driver(cluster, operator)
    driver.settle(key)
    obj = admin.get(builtin.POD, key)
    assert conditions.is_true(obj, "example.org/Ok")
    assert conditions.is_true(obj, "Theirs")
    assert "Theirs" not in str(
        [m for m in obj["metadata"]["managedFields"] if m["manager"] == "pods"]
    )
    driver.run(key)
    assert driver.writes == []


def test_the_scheduler_binds_its_own_pods_and_leaves_the_rest(cluster, admin, namespace, request):
    node = create(admin, builtin.NODE, "", namespace, {scheduler.ZONE: namespace})
    request.addfinalizer(lambda: admin.delete(builtin.NODE, node))
    pods = [
        pod(admin, namespace, "fits", {scheduler.ZONE: namespace}),
        pod(admin, namespace, "fits-nowhere", {scheduler.ZONE: "moon"}),
        pod(admin, namespace, "not-ours", scheduler="another"),
    ]
    driver = Driver(cluster, scheduler.SCHEDULER, namespace, limited=True)
    eventually(lambda: driver.run() == RequeueAfter(5), ignoring=[ApiError])
    placed = [admin.get(builtin.POD, key)["spec"].get("nodeName") for key in pods]
    assert placed == [node.name, None, None]
    driver.run()
    assert driver.writes == []


@pytest.fixture
def start(admin, redis, background, namespace):
    """A dispatcher and two workers."""

    def start(driver):
        queue, controllers = Queue(redis), [driver.controller]
        workers = [
            QueueWorker(driver.client, queue, controllers, slots=1, on_stuck=lambda: None)
            for _ in range(2)
        ]
        pool = ThreadPoolExecutor(2)
        dispatcher = Dispatcher(
            driver.client,
            queue,
            controllers,
            # A long term, because a new one would list again, and so repeat reconciles.
            elector=Elector(admin, Key(namespace, "lease"), lease=60, deadline=50),
            wake=lambda: [pool.submit(worker.drain) for worker in workers],
        )

        def run(stop):
            for worker in workers:
                worker.start()
            dispatcher.run(stop)
            for worker in workers:
                worker.stop()
            pool.shutdown()

        return background(run)

    return start


def test_descendants_wake_their_owner_across_scopes_and_restarts(cluster, admin, namespace, start):
    runs, role = [], Key("", namespace)

    def step(ctx):
        rbac_v1 = builtin.CLUSTER_ROLE.api_version
        ctx.add({"apiVersion": rbac_v1, "kind": "ClusterRole", "metadata": {"name": role.name}})
        ctx.add({"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 80}]}})
        said = ctx.send_descendants()[1]["status"].get("conditions", [{}])[0].get("reason")
        ctx.set_status({"url": said})
        ctx.after(lambda ctx: runs.append(ctx.name))

    kinds = [builtin.CLUSTER_ROLE, builtin.SERVICE]
    operator = Operator(websites.WEBSITE, step, descendants=kinds, resync=0)
    driver, key = Driver(cluster, operator, namespace, limited=True), site(admin, namespace)
    driver.settle(key)  # in an earlier life, of which the dispatcher knows nothing
    runs.clear()
    start(driver)
    eventually(lambda: runs)

    news = {"type": "A", "status": "True", "reason": "News", "message": ""}
    status = {"conditions": [news | {"lastTransitionTime": meta.timestamp()}]}
    admin.update_status(builtin.SERVICE, admin.get(builtin.SERVICE, key) | {"status": status})
    eventually(lambda: admin.get(SITE, key)["status"].get("url") == "News")

    admin.delete(builtin.CLUSTER_ROLE, role)
    eventually(lambda: admin.find(builtin.CLUSTER_ROLE, role))
    admin.delete(SITE, key)
    eventually(lambda: not admin.find(SITE, key))
    assert not admin.find(builtin.CLUSTER_ROLE, role)


def test_a_task_runs_singly_keeps_its_state_outlives_errors_and_stops(cluster, namespace, start):
    seen, alone = [], threading.Lock()

    def count(ctx):
        assert alone.acquire(blocking=False) or seen.append("overlap")
        seen.append(ctx.state["count"])
        ctx.state["count"] += 1
        time.sleep(0.03)  # longer than the interval, so that a second worker could start
        alone.release()
        if len(seen) == 2:
            raise RuntimeError("its state is not kept")
        if ctx.state["count"] == 3:
            ctx.stop()

    task = Task("count", count, every=0.01, state={"count": 0}, state_namespace=namespace)
    stop = start(driver := Driver(cluster, task, limited=True))
    eventually(lambda: len(seen) >= 4)
    stop()
    assert seen == [0, 1, 1, 2]
    assert Driver(cluster, replace(task, function=lambda ctx: ctx.stop())).run() == Done()
    assert isinstance(driver.run(), RequeueAfter)
    assert seen[-1] == 3


def test_a_confined_controller_never_asks_for_another_namespace(cluster, admin, namespace):
    second, outside = cluster.namespace(), cluster.namespace()
    keys = [site(admin, each) for each in (namespace, second, outside)]
    driver = Driver(cluster, websites.OPERATOR, namespace, second)
    engine = Engine(driver.client, lambda: None)
    engine.start(driver.controller)
    woken = eventually(lambda: engine.take(10))
    engine.stop(driver.controller.name)

    assert {item.key for item in woken} == set(keys[:2])
    assert [Key.of(obj) for obj in driver.client.items(Query(SITE))] == keys[:2]
    with pytest.raises(OutOfScopeError, match=outside):
        driver.client.get(SITE, keys[2])
    inside = tuple(f"/namespaces/{each}/" for each in (namespace, second))
    assert all(any(part in path for part in inside) for _, path in driver.requests)
    assert driver.client.get(builtin.NAMESPACE, Key("", outside)), "cluster scope ignores it"


def test_the_managed_and_claim_loops_are_confined_too(cluster, world):
    claim, outside = world.claim(), cluster.namespace()
    create(world.client, classic_provider.CLAIM, outside, "elsewhere", spec={})
    driver = Driver(cluster, websites.OPERATOR, world.namespace)
    engine, woken = Engine(driver.client, lambda: None), {}
    for controller in world.controllers:
        engine.start(controller)
    eventually(lambda: woken.update(engine.take(500)) or claim in {item.key for item in woken})
    for name in engine.running():
        engine.stop(name)

    assert {item.key.namespace for item in woken} <= {"", world.namespace}
    asked = [
        path
        for _, path in driver.requests
        if path.endswith(("secrets", classic_provider.CLAIM.plural))
    ]
    assert asked
    assert all(f"/namespaces/{world.namespace}/" in path for path in asked)
    world.client.delete(classic_provider.CLAIM, Key(outside, "elsewhere"))
