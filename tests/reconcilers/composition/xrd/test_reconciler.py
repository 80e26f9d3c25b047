"""The XRD reconciler, against the real API server."""

import copy

import pytest

from reconcilers.composition.kinds import AGGREGATE, XRD
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ApiError
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, EVENT, Key
from tests.reconcilers.composition.plane import xrd
from tests.support import eventually
from xplane_admin.analysis.choices import Generation, Role
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.testing.cluster import unique

HOLD = {"finalizers": ["example.org/hold"]}
RELEASE = {"metadata": {"finalizers": None}}


@pytest.fixture
def group():
    return f"{unique('defined')}.example.org"


def crd_of(plane, name):
    return plane.client.find(CRD, Key("", name))


def thing(group, kind, name="one", **metadata):
    metadata = {"name": name, **metadata}
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": metadata, "spec": {}}


def with_schema(definition, **spec):
    changed = copy.deepcopy(definition)
    root = {"properties": {"spec": {"properties": spec}}}
    changed["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = root
    return changed


def reconcile(plane, obj):
    token = unique("now")
    plane.patch(obj, {"metadata": {"annotations": {meta.RECONCILE_REQUESTED: token}}})
    eventually(lambda: plane.find(obj)["status"].get("lastHandledReconcileAt") == token)


def test_a_legacy_xrd_defines_a_composite_and_offers_a_claim(plane, group):
    definition = xrd(
        group,
        "XBox",
        claim="Box",
        defaultCompositeDeletePolicy="Foreground",
        defaultCompositionUpdatePolicy="Manual",
        metadata={"labels": {"team": "shop", meta.MANAGED_BY: "helm"}},
    )
    plane.define(definition)
    for plural, role in (("xboxs", Role.COMPOSITE), ("boxs", Role.CLAIM)):
        crd = crd_of(plane, f"{plural}.{group}")
        assert meta.is_controlled_by(crd, plane.find(definition))
        assert meta.labels(crd) == {"team": "shop", meta.MANAGED_BY: meta.MANAGER}
        info = classify(crd)
        assert (info.role, info.generation, info.echoes_reconcile) == (role, Generation.V1, True)
        assert info.owner == (XRD.group, XRD.kind, f"xboxs.{group}")
    composite = plane.apply(thing(group, "XBox"))
    claim = plane.apply(thing(group, "Box", namespace="default"))
    assert composite["spec"] == {"compositionUpdatePolicy": "Manual"}
    assert claim["spec"] == {"compositeDeletePolicy": "Foreground"}
    header = plane.cluster.kubectl("get", f"xboxs.{group}").splitlines()[0]
    assert header.split() == ["NAME", "SYNCED", "READY", "COMPOSITION", "AGE"]
    with pytest.raises(ApiError, match="63"):
        plane.apply(thing(group, "XBox", "x" * 64))

    with pytest.raises(ApiError, match="claimNames cannot change"):
        plane.patch(definition, {"spec": {"claimNames": None}})
    # kubectl prefers v2.
    plane.cluster.kubectl("label", "xrd", f"xboxs.{group}", "tier=gold")
    eventually(lambda: meta.labels(crd_of(plane, f"boxs.{group}")).get("tier") == "gold")
    assert plane.find(definition)["spec"]["scope"] == "LegacyCluster"
    plane.delete(definition)


@pytest.mark.parametrize(
    ("given", "scope"), [({}, "Namespaced"), ({"scope": "Cluster"}, "Cluster")]
)
def test_the_scope_of_a_v2_xrd_survives_being_stored_as_v1(plane, group, given, scope):
    definition = xrd(group, "App", api="v2", **given)
    plane.define(definition)
    assert plane.client.get(XRD, Key.of(definition))["spec"]["scope"] == scope
    crd = crd_of(plane, f"apps.{group}")
    assert crd["spec"]["scope"] == scope
    assert (classify(crd).role, classify(crd).generation) == (Role.COMPOSITE, Generation.V2)
    with pytest.raises(ApiError, match="scope cannot be changed"):
        plane.patch(definition, {"spec": {"scope": "LegacyCluster"}})
    with pytest.raises(ApiError, match="claimNames needs scope LegacyCluster"):
        plane.apply(xrd(group, "XOther", api="v2", claim="Other", **given))
    plane.delete(definition)


def test_a_settled_xrd_writes_nothing_and_a_changed_crd_is_put_back(plane, group, writes):
    # The API server drops both of these, so the CRD never reads as it was written.
    definition = with_schema(xrd(group, "XBox"), size={"type": "string", "typo": 1, "enum": []})
    plane.define(definition)
    name = f"xboxs.{group}"
    writes.clear()
    reconcile(plane, definition)
    about = [(method, path.rpartition("/")[2]) for method, path in writes if f"/{name}" in path]
    assert about == [("PATCH", name), ("PUT", "status")]  # the request, and its echo

    plane.client.patch(CRD, Key("", name), {"spec": {"names": {"categories": None}}})
    eventually(lambda: crd_of(plane, name)["spec"]["names"].get("categories") == ["composite"])
    uid = crd_of(plane, name)["metadata"]["uid"]
    plane.client.delete(CRD, Key("", name))
    eventually(lambda: (crd := crd_of(plane, name)) and crd["metadata"]["uid"] != uid)
    plane.until(definition, "Established")
    plane.delete(definition)


def test_a_bad_edit_is_reported_and_stops_nothing(plane, group):
    definition = xrd(group, "XBox")
    plane.define(definition)
    bad = copy.deepcopy(definition)
    bad["spec"]["versions"][0]["referenceable"] = False
    plane.apply(bad)
    found = plane.until(definition, "Synced", "False", "exactly one version must be referenceable")
    assert conditions.is_true(found, "Established")
    plane.until(plane.apply(thing(group, "XBox")), "Synced", "False", "Composition")

    newer = copy.deepcopy(definition["spec"]["versions"][0]) | {"name": "v2"}
    bad["spec"]["versions"].append(newer)
    plane.apply(bad)
    running = {"compositeResourceType": {"apiVersion": f"{group}/v2", "kind": "XBox"}}
    eventually(lambda: plane.find(definition)["status"]["controllers"] == running)
    plane.delete(definition)
    plane.until_gone(definition)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda d: d | {"metadata": {"name": unique("wrong")}}, "it must be named xboxs."),
        (lambda d: with_schema(d, size={"type": "strng"}), 'Unsupported value: "strng"'),
        (lambda d: with_schema(d, size={}), "properties[size].type: Required value"),
        (
            lambda d: xrd(d["spec"]["group"], "XBox", schema={"properties": {"spec": ["a"]}}),
            "version v1: properties.spec of its schema must be an object",
        ),
    ],
)
def test_a_bad_xrd_says_what_is_wrong_and_can_be_deleted(plane, group, spoil, cause):
    definition = plane.apply(spoil(xrd(group, "XBox")))
    plane.until(definition, "Established", "False", cause)
    assert not crd_of(plane, f"xboxs.{group}")
    plane.delete(definition)
    plane.until_gone(definition)


def test_claim_names_that_clash_can_be_corrected(plane, group):
    plane.allow(group)
    definition = plane.apply(xrd(group, "XBox", claimNames={"kind": "XBox", "plural": "boxs"}))
    plane.until(definition, "Offered", "False", "claimNames.kind must differ from names.kind")
    plane.define(xrd(group, "XBox", claim="Box"))
    plane.delete(definition)


def test_a_group_that_is_not_granted_is_named_and_starts_once_it_is(plane, group):
    definition = plane.apply(xrd(group, "XBox"))
    plane.until(
        definition, "Established", "False", f"{group} in a ClusterRole labelled {AGGREGATE}"
    )
    assert f"xboxs.{group}" not in plane.running()
    plane.allow(group)
    eventually(lambda: f"xboxs.{group}" in plane.running())
    plane.delete(definition)


def test_a_crd_that_it_does_not_control_is_left_alone_even_if_it_is_ours(plane):
    definition = xrd("postgresql.sql.crossplane.io", "Role")
    name = definition["metadata"]["name"]
    before = crd_of(plane, name)
    plane.apply(definition)
    found = plane.until(definition, "Established", "False", "is controlled by no XRD")
    assert "controllers" not in found["status"]
    notes = [
        event["note"]
        for event in plane.client.items(Query(EVENT, "default"))
        if event["regarding"].get("uid") == found["metadata"]["uid"] and event["type"] == "Warning"
    ]
    assert any("left alone" in note for note in notes)
    plane.delete(definition)
    plane.until_gone(definition)
    assert crd_of(plane, name) == before


def test_two_xrds_cannot_share_a_claim(plane, group):
    first, second = (xrd(group, kind, claim="Box") for kind in ("XFirst", "XSecond"))
    plane.define(first)
    plane.apply(second)
    plane.until(second, "Offered", "False", f"controlled by {XRD.kind} xfirsts.{group}")
    plane.delete(first)
    plane.until(second, "Offered")
    plane.delete(second)


def test_deletion_takes_claims_then_composites_then_crds_and_stops_the_controllers(plane, group):
    definition = xrd(group, "XBox", claim="Box")
    plane.define(definition)
    claim = plane.apply(thing(group, "Box", namespace="default", **HOLD))
    composite = plane.apply(thing(group, "XBox", "unclaimed", **HOLD))
    plane.until(composite, "Synced", "False")

    plane.delete(definition)
    plane.until(definition, "Offered", "False", "Waiting for the deletion of Box default/one")
    eventually(lambda: meta.finalizers(plane.find(claim)) == HOLD["finalizers"])
    assert not meta.is_deleting(plane.find(composite))
    assert not meta.is_deleting(crd_of(plane, f"boxs.{group}"))

    plane.patch(claim, RELEASE)
    plane.until(definition, "Established", "False", "XBox unclaimed (1 left)")
    assert not crd_of(plane, f"boxs.{group}")
    eventually(lambda: meta.finalizers(plane.find(composite)) == HOLD["finalizers"])

    plane.patch(composite, RELEASE)
    plane.until_gone(definition)
    assert not crd_of(plane, f"xboxs.{group}")
    eventually(lambda: not [name for name in plane.running() if group in name])


def test_an_xrd_that_is_deleted_with_orphaning_leaves_its_kind_and_objects(plane, group):
    definition = xrd(group, "XBox")
    plane.define(definition)
    composite = plane.apply(thing(group, "XBox"))
    plane.cluster.restart_controller_manager()
    plane.delete(definition, propagation="Orphan")
    plane.until_gone(definition)
    assert not meta.is_deleting(plane.find(composite))
    eventually(lambda: f"xboxs.{group}" not in plane.running())
    plane.patch(composite, RELEASE)
    plane.client.delete(CRD, Key.of(definition))


def test_foreground_deletion_strands_no_claim_when_the_composites_crd_goes_first(plane, group):
    definition = xrd(group, "XBox", claim="Box")
    plane.define(definition)
    claim = plane.apply(thing(group, "Box", namespace="default"))
    eventually(lambda: meta.finalizers(plane.find(claim)))
    plane.patch(claim, {"metadata": {"annotations": {meta.PAUSED: "true"}}})  # to lose the race
    plane.until(claim, "Synced", "False", "Nothing is done")
    plane.cluster.restart_controller_manager()
    plane.delete(definition, propagation="Foreground")
    plane.until_gone(definition)
    assert not crd_of(plane, f"boxs.{group}")
