"""Compositions, their revisions, and the status of Functions."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from reconcilers.composition.functions.addresses import ADDRESSES
from reconcilers.composition.kinds import COMPOSITION, COMPOSITION_NAME, REVISION
from reconcilers.composition.revisions import revision_of
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ApiError
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key
from reconcilers.runtime.controller import ReconcileContext
from tests.support import eventually
from xplane_admin.testing.cluster import unique

PIPELINE = [{"step": "only", "functionRef": {"name": "any"}}]
RESOURCES = [{"base": {"apiVersion": "v1", "kind": "ConfigMap"}}]


def composition(name=None, **spec):
    return {
        "apiVersion": COMPOSITION.api_version,
        "kind": COMPOSITION.kind,
        "metadata": {"name": name or unique("revised")},
        "spec": {"compositeTypeRef": {"apiVersion": "example.org/v1", "kind": "XNone"}, **spec},
    }


def revisions(plane, of):
    query = Query(REVISION, labels=f"{COMPOSITION_NAME}={of['metadata']['name']}")
    return {each["spec"]["revision"]: each for each in plane.client.items(query)}


def until_numbered(plane, of, *numbers):
    eventually(lambda: sorted(revisions(plane, of)) == list(numbers))
    return revisions(plane, of)


@pytest.mark.parametrize(
    ("spec", "mode"),
    [
        ({"pipeline": PIPELINE}, "Pipeline"),
        ({"resources": RESOURCES}, "Resources"),
        ({"resources": RESOURCES, "pipeline": PIPELINE}, "Resources"),
        ({"resources": RESOURCES, "pipeline": PIPELINE, "mode": "Pipeline"}, "Pipeline"),
    ],
)
def test_a_revision_states_its_mode(spec, mode):
    assert revision_of(composition(**spec))["spec"]["mode"] == mode


def test_a_revision_has_the_annotations_but_not_requests():
    made = composition(pipeline=PIPELINE)
    made["metadata"]["annotations"] = {"by": "ann", meta.RECONCILE_REQUESTED: "now"}
    assert meta.annotations(revision_of(made)) == {"by": "ann"}


def test_a_revision_is_named_after_labels_annotations_and_spec_but_not_requests():
    def name(spec=None, **metadata):
        made = composition("same", pipeline=PIPELINE, **(spec or {}))
        made["metadata"] |= metadata
        return revision_of(made)["metadata"]["name"]

    different = [{"labels": {"a": "b"}}, {"annotations": {"a": "b"}}, {"spec": {"patchSets": []}}]
    assert len({name(), *(name(**each) for each in different)}) == 4
    assert name(annotations={meta.RECONCILE_REQUESTED: "now"}) == name()
    assert name(labels={"a": "1", "b": "2"}) == name(labels={"b": "2", "a": "1"})


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"resources": RESOURCES, "environment": {"patches": []}}, "spec.environment was removed"),
        ({"resources": RESOURCES, "mode": "Pipeline"}, "mode Pipeline needs spec.pipeline"),
        ({"pipeline": PIPELINE, "mode": "Resources"}, "mode Resources needs spec.resources"),
        ({}, "give spec.pipeline or spec.resources"),
        ({"pipeline": PIPELINE * 2}, "Duplicate value"),
        ({"pipeline": PIPELINE, "name": "x" * 64}, "63"),
    ],
)
def test_a_composition_that_cannot_work_is_refused(plane, spec, cause):
    with pytest.raises(ApiError, match=cause):
        plane.client.create(COMPOSITION, composition(**spec))


def test_each_content_gets_a_revision_and_going_back_renumbers_it(plane, writes):
    made = plane.apply(composition(pipeline=PIPELINE))
    first = until_numbered(plane, made, 1)[1]
    assert meta.is_controlled_by(first, made)
    assert Key.of(first) == Key.of(revision_of(made))

    plane.patch(made, {"metadata": {"labels": {"channel": "beta"}}})
    assert meta.labels(until_numbered(plane, made, 1, 2)[2])["channel"] == "beta"
    plane.patch(made, {"metadata": {"labels": None}})
    assert until_numbered(plane, made, 2, 3)[3]["metadata"]["uid"] == first["metadata"]["uid"]

    plane.delete(first)
    eventually(lambda: (again := plane.find(first)) and again["spec"]["revision"] == 3)

    writes.clear()
    [loop] = [each for each in plane.loaded.controllers if each.name == COMPOSITION.name]
    loop.reconcile(ReconcileContext(Key.of(made), plane.client, events=None, deadline=None))
    assert [path for _, path in writes if "/compositionrevisions" in path] == []


def test_a_restored_composition_adopts_its_revisions(plane):
    restored = composition(pipeline=PIPELINE)
    seventh = revision_of(restored)
    seventh["spec"]["revision"] = 7
    plane.client.create(REVISION, seventh)
    made = plane.apply(restored)
    eventually(lambda: meta.is_controlled_by(revisions(plane, made)[7], made))
    assert list(revisions(plane, made)) == [7]


def test_a_composition_that_is_made_again_starts_afresh(plane):
    manifest = composition(pipeline=PIPELINE)
    until_numbered(plane, plane.apply(manifest), 1)
    plane.patch(manifest, {"metadata": {"labels": {"channel": "beta"}}})
    until_numbered(plane, manifest, 1, 2)
    plane.delete(manifest)
    again = plane.apply(manifest)

    def owners():
        return {n: meta.controller_of(each)["uid"] for n, each in revisions(plane, again).items()}

    eventually(lambda: owners() == {1: again["metadata"]["uid"]})


def function(package, api="v1"):
    return {
        "apiVersion": f"pkg.crossplane.io/{api}",
        "kind": "Function",
        "metadata": {"name": unique("function")},
        "spec": {"package": f"registry.example.org/any/{package}:v1.0.0"},
    }


def ask(plane, obj):
    token = unique("now")
    plane.patch(obj, {"metadata": {"annotations": {meta.RECONCILE_REQUESTED: token}}})
    eventually(lambda: plane.find(obj)["status"].get("lastHandledReconcileAt") == token)


def test_kubectl_can_wait_for_a_built_in_function_which_then_costs_no_write(plane, writes):
    made = plane.apply(function("function-auto-ready", api="v1beta1"))
    for type in ("Installed", "Healthy"):
        name = made["metadata"]["name"]
        plane.cluster.kubectl("wait", f"--for=condition={type}", f"function/{name}")
    writes.clear()
    [loop] = [each for each in plane.loaded.controllers if each.name.startswith("functions.")]
    loop.reconcile(ReconcileContext(Key.of(made), plane.client, events=None, deadline=None))
    assert [path for _, path in writes if name in path] == []
    plane.delete(made)


def test_a_function_is_healthy_only_while_something_can_run_it(plane, monkeypatch):
    made = plane.apply(function("function-elsewhere"))
    found = plane.until(made, "Installed", "False", ADDRESSES)
    assert conditions.find(found, "Healthy")["status"] == "False"

    server, address = grpc.server(ThreadPoolExecutor(1)), "127.0.0.1"
    address += f":{server.add_insecure_port(f'{address}:0')}"
    server.start()
    try:
        monkeypatch.setenv(ADDRESSES, f"function-elsewhere=plaintext://{address}")
        ask(plane, made)
        plane.until(made, "Installed", saying=address)
        plane.until(made, "Healthy")
    finally:
        server.stop(0).wait()
    ask(plane, made)
    assert conditions.is_true(plane.until(made, "Healthy", "False", address), "Installed")
    plane.delete(made)
