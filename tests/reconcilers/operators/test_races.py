"""Operators whose steps read their own children, or race with another writer."""

import math
from dataclasses import replace

import pytest

from reconcilers import CustomKind, Finalizer, Key, Model, Operator, builtin
from reconcilers.kube.events import Recorder
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD
from reconcilers.runtime import ownership
from reconcilers.runtime.controller import Done, ReconcileContext, Retry
from tests.reconcilers.classic_provider import Tap
from tests.support import eventually


class NestSpec(Model):
    pass


NEST = CustomKind("races.example.org/v1", "Nest", NestSpec)
CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"egg": "blue"}}
SECRET = {"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "made-once"}}
POD = {
    "metadata": {"labels": {"app": "a"}},
    "spec": {"containers": [{"name": "c", "image": "none"}]},
}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "spec": {"replicas": 0, "selector": {"matchLabels": {"app": "a"}}, "template": POD},
}


@pytest.fixture(scope="module")
def client(cluster):
    ownership.install(cluster.client, NEST.crds())
    yield cluster.client
    cluster.client.delete(CRD, Key("", NEST.kind.name))


@pytest.fixture
def nest(cluster, client):
    namespace = cluster.namespace()

    def make(name="nest"):
        head = {"apiVersion": NEST.kind.api_version, "kind": "Nest", "spec": {}}
        metadata = {"name": name, "namespace": namespace}
        return Key.of(client.create(NEST.kind, head | {"metadata": metadata}))

    return make


def run(client, operator, key, before=None, new_version=""):
    """The outcome of one run, and its writes. `before` has what happens before the nth."""
    [controller] = operator.controllers([operator])
    tap = Tap(client.transport)
    tap.before = before or {}
    tapped = replace(client, transport=tap)
    outcome = controller.reconcile(
        ReconcileContext(key, tapped, Recorder(tapped, "test"), lambda: math.inf, new_version)
    )
    return outcome, tap.writes


@pytest.mark.parametrize(
    ("kind", "new"),
    [(builtin.CONFIG_MAP, CONFIG_MAP), (builtin.SECRET, SECRET), (builtin.DEPLOYMENT, DEPLOYMENT)],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_adding_a_child_as_it_was_found_writes_nothing(client, nest, kind, new):
    def keep(ctx):
        ctx.add(ctx.find(kind, ctx.name) or new)

    operator, key = Operator(NEST, keep, descendants=[kind], prune=True), nest()
    run(client, operator, key)
    eventually(lambda: run(client, operator, key)[1] == [])

    client.patch(kind, key, {"metadata": {"annotations": {"theirs": "stays"}}})
    eventually(lambda: run(client, operator, key)[1] == [])
    assert meta.annotations(client.get(kind, key))["theirs"] == "stays"
    assert meta.is_controlled_by(client.get(kind, key), client.get(NEST.kind, key))


def test_changing_a_found_child_to_a_value_that_the_server_rewrites_comes_to_rest(client, nest):
    def resize(ctx):
        child = ctx.find(builtin.DEPLOYMENT, ctx.name) or DEPLOYMENT
        if "metadata" in child:
            [container] = child["spec"]["template"]["spec"]["containers"]
            container["resources"] = {"limits": {"memory": "1024Mi"}}
        ctx.add(child)

    operator, key = Operator(NEST, resize, descendants=[builtin.DEPLOYMENT]), nest()
    run(client, operator, key)
    eventually(lambda: run(client, operator, key)[1] == [])
    assert "'memory': '1Gi'" in str(client.get(builtin.DEPLOYMENT, key)["spec"])


def test_of_two_owners_that_race_for_an_absent_child_the_second_is_refused(client, nest):
    def share(ctx):
        ctx.add(CONFIG_MAP | {"metadata": {"name": "shared"}, "data": {"of": ctx.name}})

    operator = Operator(NEST, share, descendants=[builtin.CONFIG_MAP])
    slow, quick = nest("slow"), nest("quick")

    outcome, _ = run(client, operator, slow, before={0: lambda: run(client, operator, quick)})

    child = client.get(builtin.CONFIG_MAP, Key(slow.namespace, "shared"))
    assert (child["data"], meta.controller_of(child)["name"]) == ({"of": "quick"}, "quick")
    assert outcome == Retry(soon=True)
    run(client, operator, slow)
    refusal = conditions.find(client.get(NEST.kind, slow), "Synced")["message"]
    assert "already controlled by Nest quick" in refusal


def test_a_status_write_spares_the_read_that_follows_a_new_finalizer(client, nest):
    operator = Operator(NEST, Finalizer("example.org/outside", lambda ctx: None))
    [controller] = operator.controllers([operator])
    tapped = replace(client, transport=(tap := Tap(client.transport)))

    controller.reconcile(ReconcileContext(nest(), tapped, Recorder(client, "t"), lambda: math.inf))

    assert [method for method, _ in tap.requests] == ["GET", "PATCH", "PATCH"]


HOLD = Finalizer("example.org/outside", lambda ctx: None)


def version(client, key):
    return client.get(NEST.kind, key)["metadata"]["resourceVersion"]


def test_the_reply_to_a_new_objects_finalizers_spares_its_read(client, nest):
    key = nest()
    operator = Operator(NEST, HOLD, Finalizer("example.org/second", lambda ctx: None))
    [controller] = operator.controllers([operator])
    tapped = replace(client, transport=(tap := Tap(client.transport)))
    events = Recorder(client, "t")

    controller.reconcile(
        ReconcileContext(key, tapped, events, lambda: math.inf, version(client, key))
    )

    assert [method for method, _ in tap.requests] == ["PATCH", "PATCH"]
    assert meta.finalizers(client.get(NEST.kind, key)) == [HOLD.id, "example.org/second"]
    assert conditions.is_true(client.get(NEST.kind, key), conditions.READY)


@pytest.mark.parametrize(
    ("change", "finalizers", "runs"),
    [
        ({"annotations": {meta.PAUSED: "true"}}, [], False),
        ({"finalizers": ["example.org/theirs"]}, ["example.org/theirs", HOLD.id], True),
        (None, None, False),
    ],
    ids=["paused", "held", "deleted"],
)
def test_an_object_that_changed_since_it_was_new_is_read(client, nest, change, finalizers, runs):
    key, ran = nest(), []
    seen = version(client, key)
    if change:
        client.patch(NEST.kind, key, {"metadata": change})
    else:
        client.delete(NEST.kind, key)

    run(client, Operator(NEST, HOLD, lambda ctx: ran.append(ctx.name)), key, new_version=seen)

    after = client.find(NEST.kind, key)
    assert (after and meta.finalizers(after), bool(ran)) == (finalizers, runs)


@pytest.mark.parametrize(
    ("steps", "metadata", "is_new"),
    [
        ([HOLD], {}, True),
        ([HOLD], {"finalizers": ["example.org/theirs"]}, False),
        ([HOLD], {"annotations": {meta.PAUSED: "true"}}, False),
        ([HOLD], {"deletionTimestamp": "2026-01-01T00:00:00Z"}, False),
        ([HOLD], {"labels": {}}, False),
        ([replace(HOLD, when=lambda ctx: False)], {}, False),
        ([lambda ctx: None], {}, False),
    ],
)
def test_an_object_is_new_only_if_its_finalizers_are_certain(steps, metadata, is_new):
    operator = Operator(NEST, *steps, labels={"for": "us"})
    [controller] = operator.controllers([operator])
    assert controller.is_new({"metadata": {"labels": {"for": "us"}} | metadata}) == is_new


@pytest.mark.parametrize(("replaced", "is_read"), [(False, True), (True, True), (False, False)])
@pytest.mark.parametrize("fails", [False, True])
def test_an_object_that_goes_in_spite_of_its_new_finalizer_is_cleaned_up(
    client, nest, fails, replaced, is_read
):
    key, outside = nest(), set()
    role = {"apiVersion": builtin.CLUSTER_ROLE.api_version, "kind": "ClusterRole"}

    def build(ctx):
        # What the API server does with a DELETE that began before the finalizer went on.
        ctx.add(role | {"metadata": {"name": ctx.namespace}})
        ctx.send_descendants()
        client.patch(NEST.kind, key, {"metadata": {"finalizers": None}})
        client.delete(NEST.kind, key)
        if replaced:
            nest()
        outside.add(ctx.name)
        if fails:
            raise RuntimeError("only half of it was made")

    cleanup = Finalizer("example.org/outside", lambda ctx: outside.discard(ctx.name))
    operator = Operator(NEST, cleanup, build, descendants=[builtin.CLUSTER_ROLE])

    outcome, _ = run(client, operator, key, new_version="" if is_read else version(client, key))

    assert (outside, client.find(builtin.CLUSTER_ROLE, Key("", key.namespace))) == (set(), None)
    assert outcome == Done()


def test_a_child_that_was_collected_during_the_reconcile_is_not_made_again(client, nest):
    def lay(ctx):
        ctx.add(CONFIG_MAP)

    def delete(ctx):
        client.delete(NEST.kind, key, propagation="Foreground")
        client.delete(builtin.CONFIG_MAP, key)

    run(client, Operator(NEST, lay, descendants=[builtin.CONFIG_MAP]), key := nest())
    racing = Operator(NEST, delete, lay, descendants=[builtin.CONFIG_MAP])

    assert run(client, racing, key) == (Retry(soon=True), [])
    assert client.find(builtin.CONFIG_MAP, key) is None
