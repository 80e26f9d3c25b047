"""What an Object may reach with a shared config, and which existing objects are its own."""

import pytest

from reconcilers.kube.transport import Transport
from reconcilers.resource import meta
from tests.reconcilers.providers.kubernetes.plane import (
    CONTROLLERS,
    NAMESPACED_OBJECT,
    config_map,
    secret,
    target,
)
from tests.support import eventually
from tests.support.cluster import unique

RBAC = "rbac.authorization.k8s.io"


def placed(manifest, namespace):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": namespace}}


def bare(kind, name="made", api_version="v1", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def remove(plane, obj):
    plane.delete(obj)
    eventually(lambda: plane.run(obj) and plane.get(obj) is None)


@pytest.fixture
def config(plane, cluster):
    """Lends a worker that may do anything."""
    plane.worker = cluster.client
    made = bare("ClusterProviderConfig", unique("shared"), NAMESPACED_OBJECT.api_version)
    return plane.add(made | {"spec": {"credentials": {"source": "InjectedIdentity"}}})


@pytest.fixture
def shared(plane, config):
    """Makes an Object that uses that config."""

    def add(manifest, **spec):
        obj = plane.object(manifest, **spec)
        reference = {"kind": config["kind"], "name": config["metadata"]["name"]}
        plane.patch(obj, spec={"providerConfigRef": reference})
        return obj

    return add


@pytest.fixture
def elsewhere(cluster):
    return cluster.namespace()


def test_the_workers_identity_reaches_only_the_objects_own_namespace(plane, shared, elsewhere):
    theirs = plane.add(placed(config_map("theirs", a="private"), elsewhere))
    before = plane.get(theirs)
    planted, namespace = placed(config_map(), elsewhere), bare("Namespace", unique("new"))
    source = target(plane.add(config_map("source", to=elsewhere)), fieldPath="data.to")
    moved = [{"patchesFrom": source, "toFieldPath": "metadata.namespace"}]
    detail = target(theirs, namespace=elsewhere, fieldPath="data.a", toConnectionSecretKey="a")
    reading = {"connectionDetails": [detail], "writeConnectionSecretToRef": {"name": "out"}}

    for obj in (
        shared(planted),
        shared(namespace),
        shared(theirs, managementPolicies=["Observe"]),
        shared(theirs, managementPolicies=["Observe", "Delete"]),
        shared(config_map(), references=moved),
        shared(config_map("own"), **reading),
    ):
        plane.settle(obj)
        assert "spec.trustedNamespaces" in plane.error(obj)
        assert "private" not in str(plane.get(obj)["status"])
        assert not plane.get(secret("out")) or not plane.secret_data("out")
        assert not any(map(plane.get, [planted, namespace]))
        remove(plane, obj)
    assert plane.get(theirs) == before
    assert plane.get(config_map("own")) is None


def test_an_object_that_is_pointed_elsewhere_and_deleted_deletes_nothing(plane, shared, elsewhere):
    theirs = plane.add(placed(config_map(a="1"), elsewhere))
    obj = shared(config_map(a="1"))
    plane.settle(obj)
    assert plane.is_ready(obj)
    plane.patch(
        obj,
        metadata={"annotations": {meta.ADOPT: "true"}},
        spec={"forProvider": {"manifest": theirs}},
    )
    remove(plane, obj)
    assert plane.get(theirs)


def test_it_cannot_raise_its_namespaces_rights(plane, shared):
    binding = bare(
        "RoleBinding",
        api_version=f"{RBAC}/v1",
        roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
        subjects=[{"kind": "User", "name": "tenant"}],
    )
    token = secret() | {"type": "kubernetes.io/service-account-token"}
    token["metadata"]["annotations"] = {"kubernetes.io/service-account.name": "default"}
    for manifest in (binding, token):
        assert "spec.trustedNamespaces" in plane.error(shared(manifest))
        assert plane.get(manifest) is None

    quota = plane.add(bare("ResourceQuota", spec={"hard": {"cpu": "1"}}))
    assert "only an admin" in plane.error(shared(quota, managementPolicies=["Observe", "Delete"]))
    plane.settle(reader := shared(quota, managementPolicies=["Observe"]))
    assert plane.is_ready(reader)


def test_a_config_can_open_more_and_close_it_again(plane, config, shared, elsewhere):
    near, far = shared(placed(config_map(), elsewhere)), shared(bare("Namespace", unique("new")))

    def ready_with(**spec):
        plane.patch(config, spec={"sharedNamespaces": None, "trustedNamespaces": None} | spec)
        plane.settle(near, far)
        return [plane.condition(obj, "Ready")["status"] == "True" for obj in (near, far)]

    assert ready_with(sharedNamespaces=[elsewhere]) == [True, False]
    assert ready_with(trustedNamespaces=[plane.namespace]) == [True, True]
    assert ready_with(trustedNamespaces=[elsewhere]) == [False, False]
    assert ready_with(trustedNamespaces=["*"]) == [True, True]


def test_a_kubeconfig_keeps_its_rights_unless_its_config_confines(plane, elsewhere):
    plane.settle(obj := plane.object(placed(config_map(), elsewhere)))
    assert plane.is_ready(obj)
    config = bare("ProviderConfig", "default", NAMESPACED_OBJECT.api_version)
    plane.patch(config, spec={"trustedNamespaces": []})
    assert "is outside namespace" in plane.error(obj)


def test_a_change_in_another_namespace_wakes_nothing(plane, elsewhere):
    references = [{"dependsOn": target(secret("theirs"), namespace=elsewhere)}]
    obj = plane.get(plane.object(config_map(), references=references, watch=True))
    woken_by = CONTROLLERS[NAMESPACED_OBJECT].depends_on(obj)
    assert {dependency.key.namespace for dependency in woken_by} == {plane.namespace}


def test_an_existing_object_is_taken_over_only_when_that_is_asked_for(plane):
    existing = plane.add(config_map(a="theirs"))
    unasked = plane.object(config_map(a="mine"))
    assert meta.ADOPT in plane.error(unasked)
    remove(plane, unasked)

    renamed = plane.object(config_map("first", a="mine"))
    plane.settle(renamed)
    plane.patch(renamed, spec={"forProvider": {"manifest": config_map()}})
    assert "already exists" in plane.error(renamed)
    remove(plane, renamed)
    assert plane.get(existing)["data"] == {"a": "theirs"}

    asked = plane.object(config_map(a="mine"))
    plane.patch(asked, metadata={"annotations": {meta.ADOPT: "true"}})
    plane.settle(asked)
    assert plane.get(existing)["data"] == {"a": "mine"}


def test_of_two_objects_that_race_for_one_name_the_second_is_refused(plane, monkeypatch):
    winner, loser = plane.object(config_map(a="first")), plane.object(config_map(a="second"))
    waiting, send = [winner], Transport.send

    def overtake(self, method, path, **options):
        if waiting and method == "PATCH" and "/configmaps/" in path:
            plane.run(waiting.pop())
        return send(self, method, path, **options)

    monkeypatch.setattr(Transport, "send", overtake)
    plane.run(loser)
    assert "already exists" in plane.error(loser)
    remove(plane, loser)
    assert plane.get(config_map())["data"] == {"a": "first"}


@pytest.mark.parametrize("manifest", [config_map(a="1"), bare("ConfigMap")])
def test_its_own_object_stays_its_own_without_a_status_or_without_a_field(plane, manifest):
    obj = plane.object(manifest)
    plane.settle(obj)
    plane.client.update_status(NAMESPACED_OBJECT, plane.get(obj) | {"status": {}})
    plane.settle(obj)
    plane.patch(manifest, data={"a": "edited"})
    plane.settle(obj)
    assert plane.is_ready(obj)
    remove(plane, obj)
    assert plane.get(manifest) is None


def test_a_lost_volume_claim_is_not_replaced_by_an_empty_one(plane):
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    volume = bare("PersistentVolumeClaim", spec=storage)
    plane.settle(obj := plane.object(volume))
    plane.delete(volume)
    if plane.get(volume):  # no controller here removes its protection
        plane.patch(volume, metadata={"finalizers": None})
    plane.settle(obj)
    assert plane.condition(obj, "Ready")["reason"] == "ExternalResourceMissing"
    assert plane.get(volume) is None
