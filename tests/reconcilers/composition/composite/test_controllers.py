"""Composites and claims on the running controllers. Every wait is shorter than their poll, so
each of these changes must have arrived by a watch."""

import pytest
import yaml

from reconcilers.composition.kinds import COMPOSITION, XRD
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube.errors import ApiError, ConflictError
from reconcilers.managed import secrets
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, Key, Kind
from reconcilers.resource.paths import dig
from tests.reconcilers.composition.builders import (
    compose,
    config_map,
    down,
    instance,
    maps_in,
    secret_of,
    template,
    up,
)
from tests.reconcilers.composition.plane import xrd
from tests.support import eventually
from xplane_admin.testing.cluster import unique

HOLD = {"metadata": {"finalizers": ["example.org/hold"]}}
RELEASE = {"metadata": {"finalizers": None}}


@pytest.fixture(scope="module")
def estate(plane):
    """A House is a claim for an XHouse, which holds an XRoom, which holds a ConfigMap."""
    group = f"{unique('live')}.example.org"
    xrds = xrd(group, "XHouse", claim="House"), xrd(group, "XRoom")
    plane.define(*xrds)
    plane.cluster.restart_controller_manager()
    house, room = map(Definition, xrds)
    lamp = template(
        "lamp",
        config_map(""),
        down("spec.place", "metadata.namespace"),
        down("spec.colour", "data.colour"),
        up("data.lit", "status.lit"),
        readinessChecks=[{"type": "NonEmpty", "fieldPath": "data.lit"}],
        connectionDetails=[{"name": "lit", "type": "FromFieldPath", "fromFieldPath": "data.lit"}],
    )
    inner = template(
        "room",
        {"apiVersion": room.composite.api_version, "kind": "XRoom"},
        down("spec.claimRef.namespace", "spec.place"),
        down("spec.colour"),
        up("status.lit", "status.lit"),
        readinessChecks=[],
        connectionDetails=[{"type": "FromConnectionSecretKey", "fromConnectionSecretKey": "lit"}],
    )
    for definition, part in (room, lamp), (house, inner):
        compose(plane, definition.composite, part, writeConnectionSecretsToNamespace="default")
    return house


@pytest.fixture
def house(plane, estate, cluster):
    """Makes a claim, and returns it with the ConfigMap at the bottom of its tree."""

    def make(**spec):
        home = cluster.namespace()
        claim = plane.apply(instance(estate.claim, home, **spec))
        return claim, eventually(lambda: maps_in(plane, home))["lamp"]

    return make


def below(plane, obj):
    """A claim's composite, or a composite's composed resources."""
    spec = plane.find(obj)["spec"]
    listed = [spec["resourceRef"]] if "resourceRef" in spec else []
    listed += spec.get("crossplane", spec).get("resourceRefs") or []
    home = obj["metadata"].get("namespace", "") if "crossplane" in spec else ""
    places = [{"name": ref["name"], "namespace": ref.get("namespace", home)} for ref in listed]
    return [plane.find(ref | {"metadata": at}) for ref, at in zip(listed, places, strict=True)]


def reaches(plane, obj, path, value):
    def check():
        assert dig(plane.find(obj), *path.split(".")) == value
        return True

    eventually(check)


@pytest.mark.walk
def test_changes_travel_down_and_up_a_nested_tree_and_then_it_rests(plane, house, writes):
    claim, lamp = house(colour="red", writeConnectionSecretToRef={"name": "keys"})
    plane.until(claim, "Ready", "False", "waiting for composite")
    [composite] = below(plane, claim)
    assert meta.labels(lamp)["crossplane.io/composite"] == composite["metadata"]["name"]

    for lit in ("dim", "bright"):
        plane.patch(lamp, {"data": {"lit": lit}})
        reaches(plane, claim, "status.lit", lit)
        eventually(lambda lit=lit: secrets.decode(secret_of(plane, claim)) == {"lit": lit})
    plane.delete(secret_of(plane, claim))
    eventually(lambda: secret_of(plane, claim))
    plane.patch(claim, {"spec": {"colour": "blue"}})
    reaches(plane, lamp, "data.colour", "blue")
    plane.patch(lamp, {"data": {"colour": "drifted"}})
    reaches(plane, lamp, "data.colour", "blue")

    def one_request_is_all_that_is_written():
        writes.clear()
        token = unique("token")
        plane.patch(composite, {"metadata": {"annotations": {meta.RECONCILE_REQUESTED: token}}})
        reaches(plane, composite, "status.lastHandledReconcileAt", token)
        mine = claim["metadata"]["name"]
        assert [method for method, path in writes if mine in path] == ["PATCH", "PUT"]
        return True

    eventually(one_request_is_all_that_is_written)


def test_a_deleted_composed_resource_or_composite_comes_back(plane, house):
    claim, lamp = house()
    for obj in lamp, *below(plane, claim):
        plane.delete(obj)
        uid = obj["metadata"]["uid"]
        eventually(lambda o=obj, uid=uid: dig(plane.find(o), "metadata", "uid") not in (None, uid))


@pytest.mark.parametrize("policy", ["Background", "Foreground"])
def test_delete_policies(plane, house, policy):
    claim, lamp = house(compositeDeletePolicy=policy)
    [composite] = below(plane, claim)
    secret = secret_of(plane, plane.until(composite, "Synced"))
    plane.patch(lamp, HOLD)

    plane.delete(claim)

    eventually(lambda: meta.is_deleting(plane.find(lamp)))
    if policy == "Foreground":
        eventually(lambda: conditions.find(plane.find(claim), "Ready")["reason"] == "Deleting")
        assert plane.find(composite)
    else:
        plane.until_gone(claim)
    plane.patch(lamp, RELEASE)
    for obj in claim, composite, lamp, secret:
        plane.until_gone(obj)


def test_an_edited_composition_reaches_its_composites(plane, estate, cluster):
    home = cluster.namespace()
    name = compose(plane, estate.composite, template("old", config_map(home)), name=unique("zed"))
    plane.until(plane.apply(instance(estate.composite, compositionRef={"name": name})), "Ready")

    compose(plane, estate.composite, template("new", config_map(home)), name=name)

    eventually(lambda: maps_in(plane, home).keys() == {"new"})


# Crossplane's own manifests, unchanged


@pytest.fixture
def given(plane, corpus):
    """Applies files of the corpus, returns their last object, and takes them all away again."""
    applied = []

    def apply(folder, *names):
        for name in names:
            text = (corpus / folder / f"{name}.yaml").read_text()
            for obj in filter(None, yaml.safe_load_all(text)):
                applied.append(obj)
                if XRD.matches(obj):
                    plane.define(obj)
                else:  # a new schema takes a moment
                    eventually(lambda obj=obj: plane.apply(obj), ignoring=[ApiError])
        return applied[-1]

    yield apply
    for obj in reversed(applied):
        plane.delete(obj)
        if CRD.matches(obj) or XRD.matches(obj) or COMPOSITION.matches(obj):
            plane.until_gone(obj)


def test_the_v1_end_to_end_claims(plane, given):
    given("provider-nop/crds", "nop.crossplane.io_nopresources")
    plane.allow("nop.crossplane.io")
    folder = "compositions/e2e-v1/composition"

    def make_available(nop):
        nop = plane.find(nop)
        conditions.put(nop.setdefault("status", {}), conditions.AVAILABLE, 1)
        return plane.client.update_status(plane.cluster.kind_of(nop), nop)

    def provide(claim):
        """What provider-nop would do. Returns the claim's composite."""
        plane.until(claim, "Synced")
        [composite] = below(plane, claim)
        [nop] = below(plane, plane.until(composite, "Ready", "False", "nop-resource-1"))
        # A composite that has just been bound is still passing its claim's labels down.
        eventually(lambda: make_available(nop), ignoring=[ConflictError])
        plane.until(claim, "Ready")
        return plane.find(composite)

    given(f"{folder}/patch-and-transform/setup", "definition", "composition")
    plane.cluster.restart_controller_manager()
    provide(claim := given(f"{folder}/patch-and-transform", "claim"))
    reaches(plane, claim, "status.coolerField", "I'M COOL!")

    claim = given(f"{folder}/bind-existing-xr", "xr", "claim")
    # Crossplane binds this pair as it stands. Here the composite has to name its claim.
    refused = plane.until(claim, "Synced", "False", "was made without a claim")
    [composite] = below(plane, refused)
    holder = {"apiVersion": claim["apiVersion"], "kind": claim["kind"], **Key.of(claim)._asdict()}
    plane.patch(composite, {"spec": {"claimRef": holder}})
    assert provide(claim)["spec"]["coolField"] == "Set by claim"

    provide(given(f"{folder}/minimal", "claim"))

    claim = given(f"{folder}/composition-selection", "setup/composition", "claim")
    composite = provide(claim)
    reaches(plane, claim, "spec.compositionRef.name", "testing-au")
    given(f"{folder}/composition-selection", "claim-update")
    reaches(plane, composite, "spec.compositionSelector.matchLabels", {"environment": "testing"})


def test_the_namespaced_app_of_the_v2_guide(plane, given):
    files = "xrd", "fn-patch-and-transform", "composition-yaml", "app"
    app = given("compositions/docs-v2/get-started/composition", *files)
    plane.until(app, "Ready", "False", "Unready resources: deployment")
    deployment, service = sorted(below(plane, app), key=lambda child: child["kind"])
    assert deployment["spec"]["template"]["spec"]["containers"][0]["image"] == "nginx"

    counts = dict.fromkeys(("replicas", "readyReplicas", "availableReplicas"), 2)
    status = counts | {"conditions": [{"type": "Available", "status": "True"}]}
    plane.client.update_status(plane.cluster.kind_of(deployment), deployment | {"status": status})

    plane.until(app, "Ready")
    reaches(plane, app, "status.replicas", 2)
    reaches(plane, app, "status.address", service["spec"]["clusterIP"])
    assert Key.of(service).namespace == "default"


def test_the_scalable_app_of_the_v2_guide(plane, given):
    files = "xrd-scale", "fn-pat", "fn-auto-ready", "composition-scale"
    given("compositions/docs-v2/guides/scalable-composition", *files)
    kind = Kind("example.org", "v1alpha1", "MyApp", "myapps", namespaced=True)
    app = plane.apply(instance(kind, home := plane.cluster.namespace(), replicas=2))
    [deployment] = below(plane, plane.until(app, "Synced"))

    plane.cluster.kubectl("scale", f"{kind.name}/{Key.of(app).name}", "-n", home, "--replicas=5")

    reaches(plane, deployment, "spec.replicas", 5)
