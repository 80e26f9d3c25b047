"""Edges that depend on other objects, through the real ingest."""

import random

import pytest

from reconcilers.resource import meta
from tests.analysis.schemas import CORE, EXTENSIONS, PROTECTION, managed
from tests.mirror import rows
from tests.mirror.rows import CREATING, READY, failing, ref
from xplane_admin.mirror.models import Cluster, Edge, Resource
from xplane_admin.mirror.models.edges import InactiveKind, Lookup
from xplane_admin.mirror.models.scope import EVERYWHERE
from xplane_admin.mirror.queries import graph

pytestmark = pytest.mark.django_db

NETWORK = [
    managed("VPC", peer="Reference to a VPC to populate peer."),
    managed("NATGateway"),
    managed("VPNGateway"),
    managed("Route", vpcId="Reference to a VPC to populate vpcId.", gatewayId="", hop=""),
]
CRDS = [*rows.CRDS, *CORE, *NETWORK]


@pytest.fixture
def mirror(db):
    return rows.Mirror(crds=CRDS)


def resource(kind, name, labels=None, external="", conditions=READY, **parameters):
    obj = rows.make(kind, name, "", conditions, forProvider=parameters)
    obj["metadata"]["labels"] = labels or {}
    obj["metadata"]["annotations"] = {"crossplane.io/external-name": external}
    return obj


def definition(kind, state):
    spec = {"group": rows.GROUP, "names": {"kind": kind}, "state": state}
    name = f"{kind.lower()}s.{rows.GROUP}"
    return rows.make("ManagedResourceDefinition", name, group=EXTENSIONS) | {"spec": spec}


def usage(name, of, by):
    ends = {
        end: ref(obj) | {"resourceRef": {"name": obj["metadata"]["name"]}}
        for end, obj in (("of", of), ("by", by))
    }
    return rows.make("ClusterUsage", name, "", READY, group=PROTECTION, **ends)


def composition(name, kind, **labels):
    of = {"apiVersion": f"{rows.GROUP}/v1", "kind": kind}
    obj = rows.make("Composition", name, group=EXTENSIONS, compositeTypeRef=of)
    obj["metadata"]["labels"] = labels
    return obj


def xrd(plural, kind):
    obj = rows.make("CompositeResourceDefinition", f"{plural}.{rows.GROUP}", group=EXTENSIONS)
    return obj | {"spec": {"group": rows.GROUP, "names": {"kind": kind}}}


def targets(mirror, obj, type):
    """Each target, with a question mark if ambiguous, and why it is absent."""
    drawn = graph.around(mirror.row(obj), Resource.objects.within(EVERYWHERE).with_staleness())
    absent = {node.id: node.absent for node in drawn.nodes}
    return {
        f"{edge.target_kind} {edge.target_name}{'?' * edge.ambiguous}".strip(): absent[
            edge.target_id
        ]
        for edge in Edge.objects.filter(source_id=mirror.id(obj), type=type)
    }


def method(type="reference"):
    return set(Edge.objects.filter(type=type).values_list("inferred", flat=True))


def test_namesakes_are_ambiguous_until_the_resolved_value_tells_them_apart(mirror):
    route = resource("Route", "r", gatewayIdRef={"name": "main"})
    mirror.put(route, resource("VPC", "main"), resource("VPNGateway", "main", external="vgw-1"))
    assert (targets(mirror, route, "reference"), method()) == ({"VPNGateway main": None}, {"stem"})

    nat = resource("NATGateway", "main")
    nat["status"]["atProvider"] = {"addresses": [{"id": "nat-1"}]}
    mirror.put(nat)
    assert sorted(targets(mirror, route, "reference")) == [
        "NATGateway main?",
        "VPNGateway main?",
    ]

    for value, target in (("vgw-1", "VPNGateway main"), ("nat-1", "NATGateway main")):
        route["spec"]["forProvider"]["gatewayId"] = value
        mirror.put(route)
        assert (targets(mirror, route, "reference"), method()) == ({target: None}, {"value"})


def test_a_reference_of_no_known_kind_is_looked_for_among_its_providers_resources(mirror):
    route = resource("Route", "r", hopRef={"name": "next"})
    stranger = rows.make("VPC", "next", group="other.example.net")
    mirror.put(managed("VPC", group="other.example.net"), route, stranger, rows.composite("next"))
    rows.Mirror("elsewhere", CRDS).put(resource("VPC", "next"))
    assert targets(mirror, route, "reference") == {"next": "unmatched"}

    mirror.put(resource("VPC", "next"))
    assert (targets(mirror, route, "reference"), method()) == ({"VPC next": None}, {"name"})

    mirror.delete(resource("VPC", "next"))
    assert targets(mirror, route, "reference") == {"next": "unmatched"}


def test_a_selector_shows_its_candidates_until_it_has_chosen(mirror):
    selector = {"matchLabels": {"env": "prod"}, "matchControllerRef": True}
    route = resource("Route", "r", vpcIdSelector=selector)
    sibling, stranger = resource("VPC", "a"), resource("VPC", "b", {"env": "prod"})
    mirror.put(*rows.compose(rows.composite("x"), route, sibling), stranger)
    assert targets(mirror, route, "selects") == {"VPC env=prod, same controller": "unmatched"}

    sibling["metadata"]["labels"] = {"env": "prod"}
    mirror.put(sibling)
    assert targets(mirror, route, "selects") == {"VPC a": None}

    route["spec"]["forProvider"]["vpcIdRef"] = {"name": "a"}
    mirror.put(route)
    assert targets(mirror, route, "selects") == {}
    assert targets(mirror, route, "reference") == {"VPC a": None}
    assert not Lookup.objects.exists()


def test_a_claim_without_a_class_shows_those_that_it_could_get(mirror):
    default, fast = rows.resource_class("default"), rows.resource_class("fast")
    default["metadata"]["annotations"] = {meta.DEFAULT_CLASS: "true"}
    fast["metadata"]["labels"] = {"speed": "fast"}
    plain = rows.claim("plain")
    picky = rows.claim("picky", classSelector={"matchLabels": {"speed": "fast"}})
    mirror.put(plain, picky)
    assert targets(mirror, plain, "selects") == {"default class": "unmatched"}

    mirror.put(default, fast)
    assert targets(mirror, plain, "selects") == {"ServerClass default": None}
    assert targets(mirror, picky, "selects") == {"ServerClass fast": None}


def test_compositions_and_definitions_are_matched_by_the_kind_that_they_are_for(mirror):
    site = rows.composite("x", compositionSelector={"matchLabels": {"size": "s"}})
    right, wrong = composition("right", "XApp", size="s"), composition("wrong", "XDb", size="s")
    mirror.put(site, right, wrong, xrd("xapps", "XApp"))
    assert targets(mirror, site, "selects") == {"Composition right": None}
    assert targets(mirror, right, "definition") == {
        "CompositeResourceDefinition xapps.example.org": None
    }
    assert targets(mirror, wrong, "definition") == {
        "CompositeResourceDefinition XDb.example.org": "missing"
    }


def test_a_kind_whose_definition_is_inactive_reads_as_not_activated(db):
    mirror = rows.Mirror(crds=[crd for crd in CRDS if crd is not NETWORK[0]])
    route = resource("Route", "r", vpcIdRef={"name": "main"})
    parent, _ = rows.compose(rows.composite("x"), resource("VPC", "main"))
    mirror.put(route, parent)
    assert targets(mirror, route, "reference") == {"VPC main": "unserved"}

    mirror.put(definition("VPC", "Inactive"))
    assert targets(mirror, route, "reference") == {"VPC main": "not_activated"}
    assert targets(mirror, parent, "composes") == {"VPC main": "not_activated"}

    mirror.put(definition("VPC", "Active"), NETWORK[0])
    assert targets(mirror, route, "reference") == {"VPC main": "missing"}
    assert not InactiveKind.objects.exists()


def test_a_usage_joins_its_two_ends_for_as_long_as_it_exists(mirror):
    app, disk = rows.bucket("app"), rows.bucket("disk")
    mirror.put(usage("u", of=disk, by=app))
    mirror.put(app, disk)
    mirror.put(app)
    assert targets(mirror, app, "uses") == {"Bucket disk": None}

    mirror.delete(usage("u", of=disk, by=app))
    assert set(Edge.objects.values_list("type", flat=True)) == {"provider_config"}


def test_a_wrapped_object_is_never_taken_for_the_local_one_of_its_name(mirror):
    group = "kubernetes.crossplane.io"
    wrapper = rows.make(
        "Object",
        "credentials",
        "",
        READY,
        group=group,
        forProvider={
            "manifest": {"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "system"}}
        },
        references=[{"dependsOn": {"name": "first"}}, {"patchesFrom": ref(rows.bucket("b"))}],
    )
    mirror.put(managed("Object", group=group), wrapper, rows.provider(), rows.secret())
    assert mirror.row(rows.secret())
    assert targets(mirror, wrapper, "wraps") == {"Secret credentials": "wrapped"}
    assert targets(mirror, wrapper, "reference") == {
        "Object first": "missing",
        "Bucket b": "missing",
    }


def test_a_cycle_of_references_ends(mirror):
    stuck = failing("cannot resolve references: referenced field was empty")
    ring = [
        resource("VPC", a, conditions=stuck, peerRef={"name": b}) for a, b in ("ab", "bc", "ca")
    ]
    mirror.put(*ring)
    drawn = graph.around(mirror.row(ring[0]), Resource.objects.within(EVERYWHERE).with_staleness())
    assert sorted(node.name for node in drawn.nodes if node.kind == "VPC") == ["a", "b", "c"]
    assert {mirror.row(vpc).tree_health for vpc in ring} == {"failing"}


def test_a_namespaced_composites_child_is_the_one_in_its_own_namespace(mirror):
    here, there = (rows.make("Disk", "d", namespace, READY) for namespace in ("a", "b"))
    refs = [{"apiVersion": "example.org/v1", "kind": "Disk", "name": "d"}]
    parent = rows.make("Site", "x", "a", READY, crossplane={"resourceRefs": refs})
    for disk in (here, there):
        meta.set_controller(disk, parent)
    mirror.put(
        rows.crd("Site", "spec.crossplane", namespaced=True, categories=["composite"]),
        managed("Disk", namespaced=True),
        *(parent, here, there),
    )
    drawn = graph.around(mirror.row(parent), Resource.objects.within(EVERYWHERE).with_staleness())
    assert [node.id for node in drawn.nodes if node.kind == "Disk"] == [mirror.id(here)]


def tangle(dice):
    """Objects under fixed names that refer to and select one another at random."""

    def some(kind, name, *stems):
        parameters = {}
        for stem in stems:
            selector = {"matchLabels": label(), "matchControllerRef": dice.random() < 0.3}
            named = {f"{stem}Ref": {"name": dice.choice("abc")}}
            parameters |= dice.choice([named, named | {stem: "1"}, {f"{stem}Selector": selector}])
        state = dice.choice([READY, CREATING, failing("cannot resolve references: no")])
        return resource(kind, name, label(), dice.choice("12"), state, **parameters)

    def label():
        return {"k": dice.choice("xy")}

    resources = [
        *(some("VPC", name, "peer") for name in "ab"),
        *(some(kind, name) for kind in ("NATGateway", "VPNGateway") for name in "ab"),
        *(some("Route", name, "vpcId", "gatewayId", "hop") for name in "ac"),
    ]
    parent = rows.composite("x", compositionSelector={"matchLabels": label()})
    rows.compose(parent, *dice.sample(resources, 5), resource("Disk", "d"))
    return [
        *resources,
        parent,
        usage("u", *dice.sample(resources, 2)),
        composition("c", dice.choice(["XApp", "XDb"]), **label()),
        xrd("xapps", dice.choice(["XApp", "XDb"])),
        definition("Disk", dice.choice(["Active", "Inactive"])),
    ]


def snapshot():
    columns = [field.attname for field in Edge._meta.concrete_fields if field.name != "id"]
    edges = sorted(Edge.objects.values_list(*columns), key=str)
    return edges, list(Resource.objects.order_by("id").values("id", "tree_health", "cause"))


@pytest.mark.parametrize("seed", range(4))
def test_the_edges_do_not_depend_on_the_order_of_objects_and_kinds(seed):
    dice = random.Random(seed)
    earlier, final = tangle(dice), tangle(dice)
    deleted = [final.pop(dice.randrange(len(final))) for _ in range(2)]
    rows.Mirror(crds=CRDS).put(*final)
    expected = snapshot()
    assert Edge.objects.filter(searched=True).exists()
    Cluster.objects.all().delete()

    late = dice.sample(NETWORK, 2) + dice.sample(CORE[:5], 2)
    mirror = rows.Mirror(crds=[crd for crd in CRDS if crd not in late])
    mirror.put(*earlier)
    mirror.delete(withdrawn := dice.choice([crd for crd in NETWORK if crd not in late]))
    steps = [*final, *late, withdrawn, *deleted]
    for obj in dice.sample(steps, len(steps)):
        (mirror.delete if obj in deleted else mirror.put)(obj)

    assert snapshot() == expected


@pytest.mark.parametrize("kind_first", [True, False])
def test_a_namespace_on_a_reference_to_a_cluster_scoped_target_is_ignored(kind_first):
    group = "kubernetes.crossplane.io"
    late = [managed("VPC")]
    mirror = rows.Mirror(crds=[*rows.CRDS, *CORE, managed("Object", group=group)])
    vpc = resource("VPC", "main")
    stated = ref(vpc) | {"namespace": "team-a"}
    parent = rows.composite("x", resourceRefs=[stated])
    meta.set_controller(vpc, parent)
    wrapper = rows.make("Object", "o", "", READY, group=group, references=[{"dependsOn": stated}])
    named, selecting = (
        rows.make("Usage", name, "team-a", READY, group=PROTECTION, of=ref(vpc) | end)
        for name, end in (("a", {"resourceRef": {"name": "main"}}), ("b", {"resourceSelector": {}}))
    )
    objects = [vpc, parent, wrapper, named, selecting]
    for batch in (late, objects) if kind_first else (objects, late):
        mirror.put(*batch)

    edges = Edge.objects.filter(target_kind="VPC").values_list("type", "target_id")
    types = "composes", "reference", "selects", "usage_of"
    assert sorted(edges) == [(type, mirror.id(vpc)) for type in types]
    assert Edge.objects.get(type="held_by").source_id == mirror.id(vpc)
    assert mirror.row(parent).tree_health == "healthy"
