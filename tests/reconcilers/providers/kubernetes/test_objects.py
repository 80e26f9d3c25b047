import base64

import pytest
import yaml
from structlog.testing import capture_logs

from reconcilers import Dependency, Key, KubeError
from reconcilers.providers.kubernetes import OBJECT, watching
from reconcilers.providers.kubernetes.references import References
from reconcilers.providers.kubernetes.types import Parameters, Target
from reconcilers.testing import Trial
from tests.reconcilers.providers.kubernetes.plane import (
    CONTROLLERS,
    LOADED,
    NAMESPACED_OBJECT,
    config_map,
    secret,
    target,
)
from tests.support import eventually


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def change(plane, obj, **manifest):
    plane.patch(obj, spec={"forProvider": {"manifest": manifest}})


def test_object_is_served_at_one_version_in_each_scope():
    served = {
        crd["spec"]["group"]: [version["name"] for version in crd["spec"]["versions"]]
        for crd in LOADED.crds
        if crd["spec"]["names"]["kind"] == "Object"
    }
    assert served == {
        "kubernetes.crossplane.io": ["v1alpha2"],
        "kubernetes.m.crossplane.io": ["v1alpha1"],
    }


def test_drift_is_corrected_and_dropped_fields_go_while_those_of_others_stay(plane):
    made = config_map(a="1", b="2")
    obj = plane.object(made)
    plane.settle(obj)
    plane.patch(made, data={"a": "drifted", "theirs": "3"})
    change(plane, obj, data={"b": None})
    plane.run(obj)
    assert plane.condition(obj, "UpToDate")["message"] == "it differs in data.a, data.b"
    plane.settle(obj)
    assert plane.get(made)["data"] == {"a": "1", "theirs": "3"}
    assert plane.get(obj)["status"]["atProvider"]["manifest"]["data"] == {"a": "1", "theirs": "3"}


def test_a_value_that_the_server_respells_is_not_drift(plane):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "made"}}
    obj = plane.object(quota | {"spec": {"hard": {"cpu": "0.5"}}})
    plane.settle(obj)
    assert plane.get(quota)["spec"] == {"hard": {"cpu": "500m"}}
    assert plane.condition(obj, "UpToDate")["status"] == "True"


def test_observing_needs_only_the_right_to_read(plane, cluster):
    rules = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]
    plane.config("reader", kubeconfig=cluster.limited_kubeconfig(rules).read_text())
    made = plane.add(config_map(a="theirs", b="2"))
    obj = plane.object(config_map(a="1"), config="reader", managementPolicies=["Observe"])
    plane.settle(obj)
    assert plane.is_ready(obj)
    assert plane.condition(obj, "UpToDate")["message"] == "it differs in data.a"
    assert plane.get(made)["data"]["a"] == "theirs"


def test_a_bad_object_says_why_and_can_still_be_deleted(plane):
    absent = target(config_map("absent"))
    for manifest, spec, cause in [
        ({}, {}, "needs an apiVersion and a kind"),
        (config_map() | {"apiVersion": "../v1"}, {}, "has no kind ConfigMap in ../v1"),
        (config_map() | {"metadata": {"generateName": "x-"}}, {}, "cannot use generateName"),
        (config_map() | {"dtaa": {"a": "1"}}, {}, "dtaa"),
        (secret(pin=1234), {}, "stringData must hold only strings"),
        (config_map(), {"readiness": {"celQuery": "true"}}, "need each other"),
        (config_map(), {"references": [{}]}, "references[0] needs dependsOn or patchesFrom"),
        (config_map(), {"references": [{"dependsOn": absent}]}, "absent does not exist"),
    ]:
        obj = plane.object(manifest, **spec)
        assert cause in plane.error(obj)
        plane.delete(obj)
        plane.settle(obj)
        assert plane.get(obj) is None
    assert plane.get(config_map()) is None


def test_readiness_follows_the_object(plane):
    made = config_map(state="starting")
    readiness = {"policy": "DeriveFromCelQuery", "celQuery": "object.data.state == 'up'"}
    obj = plane.object(made, readiness=readiness)
    plane.settle(obj)
    assert plane.condition(obj, "Ready")["message"] == "readiness.celQuery is false"
    change(plane, obj, data={"state": "up"})
    plane.settle(obj)
    assert plane.is_ready(obj)


def test_what_is_referred_to_is_deleted_last(plane):
    base = plane.object(config_map("base", a="1"))
    source = {"name": base["metadata"]["name"], "fieldPath": "status.atProvider.manifest.data.a"}
    references = [{"patchesFrom": source, "toFieldPath": 'data["a.copy"]'}]
    top = plane.object(config_map("top"), references=references)
    assert "there is no status" in plane.error(top)
    plane.settle(base, top)
    assert plane.get(config_map("top"))["data"] == {"a.copy": "1"}

    plane.delete(base)
    plane.settle(base, top)
    assert plane.get(config_map("base"))
    assert "referred-by-object" in plane.condition(base, "Ready")["message"]
    plane.delete(top)
    plane.settle(base, top)
    assert not any(map(plane.get, [base, top, config_map("base"), config_map("top")]))


def test_a_reference_is_let_go_when_it_is_dropped_or_the_object_is_orphaned(plane):
    first, second = plane.add(config_map("first")), plane.add(config_map("second"))

    def held():
        return [bool(plane.get(it)["metadata"].get("finalizers")) for it in (first, second)]

    obj = plane.object(
        config_map(),
        references=[{"dependsOn": target(it)} for it in (first, second)],
        managementPolicies=["Observe", "Create"],
    )
    plane.settle(obj)
    assert held() == [True, True]
    plane.patch(obj, spec={"references": [{"dependsOn": target(second)}]})
    plane.settle(obj)
    assert held() == [False, True]
    plane.delete(obj)
    plane.settle(obj)
    assert held() == [False, False]
    assert plane.get(config_map())


def test_an_object_that_refers_to_what_it_adopts_can_be_deleted(plane):
    made = plane.add(config_map(a="1"))
    obj = plane.object(made, references=[{"dependsOn": target(made)}])
    plane.patch(obj, metadata={"annotations": {"xplane-admin.dev/adopt": "true"}})
    plane.settle(obj)
    plane.delete(obj)
    plane.settle(obj)
    assert not any(map(plane.get, [obj, made]))


def test_a_name_that_comes_from_a_reference_is_the_one_deleted(plane):
    source = target(plane.add(config_map("source", name="chosen")), fieldPath="data.name")
    bystander = plane.add(config_map())
    references = [{"patchesFrom": source, "toFieldPath": "metadata.name"}]
    obj = plane.object(config_map(), references=references)
    plane.settle(obj)
    assert plane.get(config_map("chosen"))
    plane.delete(obj)
    plane.settle(obj)
    assert plane.get(config_map("chosen")) is None
    assert plane.get(bystander)


def test_a_namespaced_object_cannot_refer_outside_its_namespace(plane, cluster):
    theirs = secret("theirs", key="value")
    theirs["metadata"]["namespace"] = elsewhere = cluster.namespace()
    plane.add(theirs)
    for source in (
        target(theirs, namespace=elsewhere),
        target(secret("absent"), namespace=elsewhere),
        {"apiVersion": "kubernetes.crossplane.io/v1alpha2", "name": "any"},
    ):
        for reference in ({"dependsOn": source}, {"patchesFrom": source | {"fieldPath": "data"}}):
            obj = plane.object(secret(), references=[reference])
            assert f"is outside namespace {plane.namespace}" in plane.error(obj)
    assert plane.get(secret()) is None
    assert "finalizers" not in plane.get(theirs)["metadata"]


def test_connection_details_are_published_as_they_appear(plane):
    def detail(path, key, **more):
        return target(secret(), fieldPath=path, toConnectionSecretKey=key, **more)

    details = [detail("data.password", "password"), detail("metadata.name", "name")]
    obj = plane.object(
        secret(), connectionDetails=details, writeConnectionSecretToRef={"name": "out"}
    )
    plane.settle(obj)
    assert "has no data.password" in plane.condition(obj, "Ready")["message"]
    change(plane, obj, stringData={"password": "s3cret"})
    plane.settle(obj)
    assert plane.is_ready(obj)
    assert plane.secret_data("out") == {"password": encoded("s3cret"), "name": encoded("made")}
    plane.patch(obj, spec={"connectionDetails": [detail("type", "type", uid="another")]})
    plane.settle(obj)
    assert "does not have the uid another" in plane.condition(obj, "Ready")["message"]


def test_secret_values_stay_out_of_status_events_and_logs(plane):
    source = target(plane.add(secret("source", key="c0pied?")), fieldPath="data.key")

    def copying(name, path):
        references = [{"patchesFrom": source, "toFieldPath": path}]
        return plane.object(config_map(name), references=references)

    query = {"policy": "DeriveFromCelQuery", "celQuery": "object.data[object.data.a] == ''"}
    wrapping = plane.object(secret(a="s3cret"), readiness=query)
    mistyped = plane.object(secret("mistyped") | {"data": {"a": 8675309}})
    copied, refused = copying("copied", "data.a"), copying("refused", "metadata.labels.a")
    with capture_logs() as logs:
        plane.settle(wrapping, copied)
        plane.patch(secret(), stringData={"a": "dr1fted"})
        plane.settle(wrapping)
        assert "cannot apply object" in plane.error(mistyped)
        assert "metadata.labels: Invalid value" in plane.error(refused)

    assert plane.secret_data("made") == {"a": encoded("s3cret")}
    statuses = [plane.get(obj)["status"] for obj in (wrapping, mistyped, copied, refused)]
    for said in map(str, (logs, plane.events())):
        assert "differs in data.a" in said
    everything = str([statuses, logs, plane.events()])
    for value in ("s3cret", "dr1fted", "c0pied?", "8675309"):
        assert value not in everything
        assert encoded(value) not in everything


def test_a_key_dropped_from_string_data_is_removed(plane):
    obj = plane.object(secret(a="1", b="2"))
    plane.settle(obj)
    change(plane, obj, stringData={"b": None})
    plane.settle(obj)
    assert plane.secret_data("made") == {"a": encoded("1")}


def test_watch_follows_references_and_looks_again_soon(plane):
    references = [{"dependsOn": target(plane.add(config_map("source")))}]
    controller = CONTROLLERS[NAMESPACED_OBJECT]
    source = Dependency(watching.KINDS[0], Key(plane.namespace, "source"))
    assert source.kind in {query.kind for query in controller.watches}
    for watch in (True, False):
        obj = plane.object(config_map(str(watch).lower()), references=references, watch=watch)
        assert (plane.settle(obj).seconds <= 5) == watch
        assert (source in controller.depends_on(plane.get(obj))) == watch


def test_deletion_can_leave_what_the_object_owns(plane):
    obj = plane.object(config_map(), forProvider={"deletionPropagationPolicy": "Orphan"})
    plane.settle(obj)
    child = config_map("child")
    owner = target(config_map(), uid=plane.get(config_map())["metadata"]["uid"])
    child["metadata"]["ownerReferences"] = [owner]
    plane.add(child)
    plane.delete(obj)
    eventually(lambda: plane.run(obj) and plane.get(obj) is None)
    assert "ownerReferences" not in plane.get(child)["metadata"]


def test_a_kubeconfig_with_a_command_is_refused_by_config_and_object(plane, cluster, tmp_path):
    document = yaml.safe_load(cluster.kubeconfig.read_text())
    command = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch"}
    document["users"][0]["user"] = {"exec": command | {"args": [str(tmp_path / "touched")]}}
    config = plane.config("exec", kubeconfig=yaml.safe_dump(document))
    for obj in (config, plane.object(config_map(), config="exec")):
        assert "would run a command" in plane.error(obj)
    assert not (tmp_path / "touched").exists()


def test_cloud_identities_and_no_credentials_are_refused_by_name(plane):
    none = {"source": "None"}
    assert "source None" in plane.error(plane.config("none", credentials=none))
    cloud = plane.config("cloud", credentials=none, identity={"type": "UpboundTokens"})
    assert "spec.identity is not supported" in plane.error(cloud)


@pytest.mark.parametrize("source", ["InjectedIdentity", "Environment", "Filesystem"])
def test_the_workers_own_access_needs_an_admins_leave(plane, cluster, monkeypatch, source):
    plane.worker = cluster.client
    monkeypatch.setenv("TEST_KUBECONFIG", cluster.kubeconfig.read_text())
    places = {"env": {"name": "TEST_KUBECONFIG"}, "fs": {"path": str(cluster.kubeconfig)}}
    plane.config("own", credentials={"source": source, **places})
    obj = plane.object(config_map(), config="own")
    assert "XPLANE_TRUSTED_NAMESPACES" in plane.error(obj)
    assert plane.get(config_map()) is None
    monkeypatch.setenv("XPLANE_TRUSTED_NAMESPACES", plane.namespace)
    plane.settle(obj)
    assert plane.is_ready(obj)


def test_a_copied_value_stays_masked_after_it_is_rotated_or_its_reference_is_dropped(plane):
    source = plane.add(secret("source", key="first"))
    references = [{"patchesFrom": target(source, fieldPath="data.key"), "toFieldPath": "data.a"}]
    obj = plane.object(config_map(), references=references)

    def shown_after_one_pass():
        plane.run(obj)
        return plane.get(obj)["status"]["atProvider"]["manifest"]["data"]["a"]

    plane.settle(obj)
    plane.patch(source, stringData={"key": "second"})
    assert shown_after_one_pass() == "[redacted]"
    assert plane.get(config_map())["data"] == {"a": encoded("second")}
    plane.patch(obj, spec={"references": None, "forProvider": {"manifest": config_map(a="plain")}})
    assert shown_after_one_pass() == "[redacted]"
    assert shown_after_one_pass() == "plain"


def test_the_mask_is_not_copied_as_if_it_were_the_value(plane):
    source = target(plane.add(secret("source", key="value")), fieldPath="data.key")
    base = plane.object(config_map(), references=[{"patchesFrom": source}])
    plane.settle(base)
    shown = target(base, fieldPath="status.atProvider.manifest.data.key")
    top = plane.object(
        config_map("top"), references=[{"patchesFrom": shown, "toFieldPath": "data.a"}]
    )
    assert "patch from the Secret itself" in plane.error(top)
    assert plane.get(config_map("top")) is None


def test_connection_details_have_only_the_rights_of_the_provider_config(plane, cluster):
    rules = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]
    plane.config("reader", kubeconfig=cluster.limited_kubeconfig(rules).read_text())
    theirs = secret("theirs", key="value")
    theirs["metadata"]["namespace"] = elsewhere = cluster.namespace()
    plane.add(theirs)
    assert plane.worker.get(*plane.address(theirs))
    detail = target(theirs, namespace=elsewhere, fieldPath="data.key", toConnectionSecretKey="key")
    obj = plane.object(
        plane.add(config_map()),
        config="reader",
        managementPolicies=["Observe"],
        connectionDetails=[detail],
        writeConnectionSecretToRef={"name": "out"},
    )
    assert "is forbidden" in plane.error(obj)
    assert plane.get(secret("out")) is None


def test_an_empty_or_foreign_secret_never_means_the_workers_own_identity(plane, cluster):
    plane.worker = cluster.client
    plane.add(secret("empty", kubeconfig=""))
    theirs = secret("theirs", kubeconfig=cluster.kubeconfig.read_text())
    theirs["metadata"]["namespace"] = cluster.namespace()
    for named, cause in [
        ({"name": "empty"}, "cannot use the kubeconfig"),
        (plane.add(theirs)["metadata"], "is out of reach"),
    ]:
        credentials = {"source": "Secret", "secretRef": named | {"key": "kubeconfig"}}
        plane.config(named["name"], credentials=credentials)
        assert cause in plane.error(plane.object(config_map(), config=named["name"]))
    assert plane.get(config_map()) is None


def test_calls_to_the_other_cluster_end_with_the_pass(plane, cluster):
    trial = Trial(
        OBJECT,
        Parameters(manifest=config_map()),
        namespace=plane.namespace,
        credentials={"kubeconfig": cluster.kubeconfig.read_text()},
        cluster=plane.worker.within(0),
    )
    with pytest.raises(KubeError, match="no time is left"):
        trial.reconcile()


def test_a_reference_outside_the_workers_namespaces_does_not_block_deletion(plane):
    outside = Target(api_version="v1", kind="ConfigMap", name="any", namespace="default")
    confined = References(plane.worker.confined([plane.namespace]), "", "uid")
    assert confined.held([outside]) == []
