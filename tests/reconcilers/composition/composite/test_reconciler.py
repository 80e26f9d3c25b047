"""The reconcilers of composites and claims, one reconcile at a time, on the real API server."""

import itertools
from contextlib import suppress

import pytest

from benchmarks.chaos.writes.faults import Killed, intercepted
from reconcilers.composition import functions, revisions
from reconcilers.composition.composite import observed
from reconcilers.composition.kinds import CLAIM_NAME, CLAIM_NAMESPACE, COMPOSITION
from reconcilers.composition.rendering.messages import (
    CustomCondition,
    Report,
    Resource,
    Response,
    State,
)
from reconcilers.kube import apply
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ConflictError
from reconcilers.managed import secrets
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, SECRET, Key
from reconcilers.runtime import ownership
from reconcilers.runtime.controller import Done, Retry
from tests.reconcilers.composition.builders import (
    ByHand,
    compose,
    config_map,
    down,
    instance,
    maps_in,
    notes_on,
    secret_of,
    template,
    up,
)
from tests.reconcilers.composition.plane import xrd
from tests.support import eventually
from xplane_admin.testing.cluster import unique

TEXT = {"type": "string"}
REQUIRED = {"fromFieldPath": "Required"}
STRICT = {
    "type": "object",
    "properties": {
        "spec": {"type": "object", "properties": {"colour": TEXT}},
        "status": {"type": "object", "properties": {"colour": TEXT}},
    },
}


@pytest.fixture(scope="module")
def kinds(plane):
    group = f"{unique('passes')}.example.org"
    made = [
        ByHand(plane, xrd(group, "XShed", claim="Shed")),
        ByHand(plane, xrd(group, "Hut", api="v2")),
        ByHand(plane, xrd(group, "Kennel", schema=STRICT)),
    ]
    crds = [crd for each in made for crd in each.crds]
    ownership.install(plane.client, crds)
    yield made
    for crd in crds:
        plane.cluster.remove(crd)
    eventually(lambda: not any(plane.client.find(CRD, Key.of(crd)) for crd in crds))


@pytest.fixture
def sheds(kinds):
    return kinds[0]


@pytest.fixture
def huts(kinds):
    return kinds[1]


@pytest.fixture
def kennels(kinds):
    return kinds[2]


@pytest.fixture
def home(cluster):
    return cluster.namespace()


@pytest.fixture
def shed(plane, sheds, home):
    """Makes a claim with a Composition of its own."""

    def make(*templates, **spec):
        templates = templates or [template("door", config_map(home))]
        name = compose(plane, sheds.composite, *templates, writeConnectionSecretsToNamespace=home)
        return plane.apply(instance(sheds.claim, home, compositionRef={"name": name}, **spec))

    return make


@pytest.fixture
def hut(plane, huts, home):
    def make(*templates, refs=(), pipeline=None):
        name = compose(plane, huts.composite, *templates, **(pipeline or {}))
        machinery = {"compositionRef": {"name": name}, "resourceRefs": list(refs)}
        return plane.apply(instance(huts.composite, home, crossplane=machinery))

    return make


@pytest.fixture
def scripted(plane, hut, monkeypatch):
    """A pipeline whose one function returns whatever is in `.response`."""

    class Script:
        response = Response(State())
        spec = {"pipeline": [{"step": "only", "functionRef": {"name": "scripted"}}]}

    runner = functions.Runner(lambda request: Script.response, "scripted")
    monkeypatch.setattr(
        functions, "plug_in_runner", lambda name, _: runner if name == "scripted" else None
    )
    function = {"apiVersion": "pkg.crossplane.io/v1", "kind": "Function"}
    plane.apply(function | {"metadata": {"name": "scripted"}, "spec": {"package": "scripted:v1"}})
    return Script


def said(obj, type):
    found = conditions.find(obj, type)
    return found.get("status"), found.get("message", found.get("reason"))


def unsynced(obj):
    status, message = said(obj, "Synced")
    assert status == "False"
    return message.partition(". Unsynced resources: ")[2]


def pointer(obj):
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "name": obj["metadata"]["name"]}


def detail(name, value):
    return {"name": name, "type": "FromValue", "value": value}


def writes_of(plane, kinds, obj):
    writes = []
    kinds.settle(obj, intercepted(plane.client, lambda when, write: writes.append((when, write))))
    return [write for when, write in writes if when == "before"]


def was_killed(plane, kinds, obj, moment):
    """Whether the reconciles reached that moment. There is one before and after each write."""
    moments = itertools.count()

    def kill(when, path):
        if "/events" not in path and next(moments) == moment:
            raise Killed

    try:
        kinds.settle(obj, intercepted(plane.client, kill))
    except Killed:
        return True
    return False


# Crashes


def test_no_crash_of_a_new_claim_leaks_or_doubles_anything(plane, sheds, cluster, home):
    place = down("spec.claimRef.namespace", "metadata.namespace")
    door = template("door", config_map(""), place, connectionDetails=[detail("key", "brass")])
    parts = door, template("roof", config_map(""), place)
    full = compose(plane, sheds.composite, *parts, writeConnectionSecretsToNamespace=home)
    # Whatever the crash left must be known well enough to be deleted, not merely made again.
    other = compose(plane, sheds.composite, door | {"name": "gate"})
    for moment in itertools.count():
        namespace = cluster.namespace()
        claim = instance(sheds.claim, namespace, compositionRef={"name": full})
        claim["spec"]["writeConnectionSecretToRef"] = {"name": "keys"}
        killed = was_killed(plane, sheds, plane.apply(claim), moment)

        plane.patch(claim, {"spec": {"compositionRef": {"name": other}}})
        assert said(sheds.settle(claim), "Ready") == ("True", "Available"), moment

        mine = Query(sheds.composite, labels=f"{CLAIM_NAME}={claim['metadata']['name']}")
        [composite] = plane.client.items(mine)
        children = maps_in(plane, namespace)
        assert children.keys() == {"gate"}, moment
        assert [ref["name"] for ref in composite["spec"]["resourceRefs"]] == [
            children["gate"]["metadata"]["name"]
        ]
        if not killed:
            break
    assert moment > 24


def test_no_crash_while_composed_resources_are_replaced_leaks_one(plane, huts, cluster):
    old, new, last = (
        compose(plane, huts.composite, *(template(name, config_map("")) for name in names))
        for names in ("abc", "cde", "f")
    )

    def follow(obj, name):
        return plane.patch(obj, {"spec": {"crossplane": {"compositionRef": {"name": name}}}})

    for moment in itertools.count():
        namespace = cluster.namespace()
        obj = follow(plane.apply(instance(huts.composite, namespace)), old)
        huts.run(obj)
        kept = maps_in(plane, namespace)["c"]

        killed = was_killed(plane, huts, follow(obj, new), moment)
        assert maps_in(plane, namespace)["c"] == kept
        huts.run(follow(obj, last))

        assert maps_in(plane, namespace).keys() == {"f"}, moment
        if not killed:
            break
    assert moment > 12


def test_no_crash_of_a_claims_deletion_leaves_its_composite(plane, sheds, shed):
    for moment in itertools.count():
        composite = sheds.composite_of(claim := sheds.settle(shed()))
        plane.delete(claim)
        killed = was_killed(plane, sheds, claim, moment)

        assert sheds.settle(claim) is None
        assert sheds.settle(composite) is None
        if not killed:
            break
    assert moment >= 4


def test_a_claim_that_goes_in_spite_of_its_new_finalizer_takes_its_composite_along(
    plane, sheds, shed, monkeypatch
):
    claim, if_changed, made = shed(), apply.if_changed, []

    def lose_the_claim_first(*arguments):
        plane.patch(claim, {"metadata": {"finalizers": None}})
        plane.delete(claim)
        made.append(if_changed(*arguments))
        return made[0]

    monkeypatch.setattr(apply, "if_changed", lose_the_claim_first)
    assert sheds.run(claim) == Done()
    assert plane.find(made[0]) is None


@pytest.mark.parametrize("moment", ["existing", "by_name"], ids=["before its read", "after it"])
def test_a_resource_that_is_collected_during_a_reconcile_is_not_made_again(
    plane, huts, hut, home, monkeypatch, moment
):
    obj = huts.settle(hut(template("door", config_map(home, wood="oak"))))
    door = plane.patch(maps_in(plane, home)["door"], {"data": {"wood": "pine"}})
    original = getattr(observed, moment)

    def delete_both_first(*arguments):
        plane.delete(obj)
        plane.delete(door)
        return original(*arguments)

    monkeypatch.setattr(observed, moment, delete_both_first)
    with pytest.raises(ConflictError):
        huts.run(obj)
    assert maps_in(plane, home) == {}


# Writing only what must be written


def test_a_settled_claim_writes_nothing_yet_drift_is_mended(plane, sheds, shed, home):
    door = template(
        "door",
        config_map(home, wood="oak"),
        down("spec.colour", "data.colour"),
        down("metadata.annotations"),
        up("data.wood", "status.wood"),
        connectionDetails=[detail("key", "brass")],
    )
    claim = sheds.settle(shed(door, colour="red", writeConnectionSecretToRef={"name": "keys"}))
    assert claim["status"]["wood"] == "oak"
    assert writes_of(plane, sheds, claim) == []

    plane.patch(maps_in(plane, home)["door"], {"data": {"wood": None, "sign": "theirs"}})
    plane.patch(sheds.composite_of(claim), {"spec": {"colour": "blue"}})
    sheds.settle(claim)
    assert maps_in(plane, home)["door"]["data"] == {
        "wood": "oak",
        "colour": "red",
        "sign": "theirs",
    }

    plane.patch(claim, {"spec": {"colour": None}})
    sheds.settle(claim)
    assert "colour" not in sheds.composite_of(claim)["spec"]
    assert maps_in(plane, home)["door"]["data"] == {"wood": "oak", "sign": "theirs"}
    assert writes_of(plane, sheds, claim) == []


def test_a_patch_back_does_not_fight_the_claim_except_over_the_external_name(
    plane, sheds, shed, home
):
    name = f"metadata.annotations[{meta.EXTERNAL_NAME}]"
    back = [up("data.x", target) for target in ("spec.colour", "spec.shade", name)]
    claim = shed(template("door", config_map(home, x="green"), *back), colour="red")
    plane.patch(claim, {"metadata": {"annotations": {meta.EXTERNAL_NAME: "asked"}}})
    claim = sheds.settle(sheds.settle(claim))

    spec = sheds.composite_of(claim)["spec"]
    assert (spec["colour"], spec["shade"], meta.external_name(claim)) == ("red", "green", "green")
    assert writes_of(plane, sheds, claim) == []


def test_a_nested_composite_does_not_fight_its_parent(plane, sheds, kennels, home):
    only = compose(
        plane,
        kennels.composite,
        template("bowl", config_map(home, x="b"), up("data.x", "spec.colour")),
    )
    strict = kennels.having(enforcedCompositionRef={"name": only})
    base = instance(kennels.composite, colour="a", compositionRef={"name": "another"})
    name = compose(plane, sheds.composite, template("kennel", base))
    parent = sheds.settle(plane.apply(instance(sheds.composite, compositionRef={"name": name})))
    [reference] = parent["spec"]["resourceRefs"]

    child = strict.settle(reference | {"metadata": {"name": reference["name"]}})

    assert maps_in(plane, home).keys() == {"bowl"}
    assert writes_of(plane, sheds, parent) == writes_of(plane, strict, child) == []


def test_native_mode_passes_over_fields_that_a_schema_lacks(plane, kennels):
    inner = instance(kennels.composite, colour="red", retired=True)
    patches = up("spec.colour", "status.colour"), up("spec.colour", "status.unheard")
    name = compose(plane, kennels.composite, template("inner", inner, *patches))

    obj = kennels.settle(plane.apply(instance(kennels.composite, compositionRef={"name": name})))

    assert said(obj, "Synced") == ("True", "ReconcileSuccess")
    assert obj["status"]["colour"] == "red"
    assert writes_of(plane, kennels, obj) == []


# Failures


def test_a_template_that_fails_keeps_its_composed_resource(plane, sheds, shed, home):
    by_size = down("spec.size", "data.size", transforms=[{"type": "map", "map": {"s": "1"}}])
    parts = template("door", config_map(home), by_size), template("roof", config_map(home))
    claim = sheds.settle(shed(*parts, size="s"))
    before, references = maps_in(plane, home), sheds.composite_of(claim)["spec"]["resourceRefs"]

    claim = sheds.settle(plane.patch(claim, {"spec": {"size": "xxl"}}))

    composite = sheds.composite_of(claim)
    assert unsynced(composite) == "door"
    assert "xxl" in said(composite, "Synced")[1]
    assert any("xxl" in note for note in notes_on(plane, composite))
    assert (maps_in(plane, home), composite["spec"]["resourceRefs"]) == (before, references)


@pytest.mark.parametrize("wrong", [{"data": {"no spaces": ""}}, {"data": {"n": 1}}, {"odd": 1}])
def test_an_invalid_composed_resource_does_not_stop_the_rest(plane, huts, hut, home, wrong):
    obj = hut(template("bad", config_map("") | wrong), template("good", config_map("")))

    assert huts.run(obj) == Retry()

    assert maps_in(plane, home).keys() == {"good"}
    assert unsynced(plane.find(obj)) == "bad"
    assert said(plane.find(obj), "Synced")[1].startswith('composed resource "bad": ')
    assert any(note.startswith('composed resource "bad": ') for note in notes_on(plane, obj))


def test_in_native_mode_a_refused_edit_makes_the_composite_unready(plane, huts, hut):
    obj = huts.settle(hut(template("door", config_map(""), down("spec.x", "data.x"))))
    assert said(obj, "Ready") == ("True", "Available")

    obj = huts.settle(plane.patch(obj, {"spec": {"x": 1}}))

    assert said(obj, "Ready") == ("False", "Unready resources: door")


def test_a_kind_that_is_not_served_is_named_and_nothing_is_deleted(plane, huts, hut, home):
    obj = huts.settle(hut(template("door", config_map(""))))
    name = obj["spec"]["crossplane"]["compositionRef"]["name"]
    unknown = {"apiVersion": "nowhere.example.org/v1", "kind": "Gate"}
    roof = template("roof", config_map(""))
    compose(plane, huts.composite, template("gate", unknown), roof, name=name)

    assert "serves no Gate of nowhere.example.org/v1" in said(huts.settle(obj), "Synced")[1]
    assert maps_in(plane, home).keys() == {"door", "roof"}

    compose(plane, huts.composite, roof, name=name)
    huts.settle(obj)
    assert maps_in(plane, home).keys() == {"roof"}


def test_a_composed_resource_may_come_before_the_namespace_that_it_needs(plane, sheds, shed):
    yard = unique("yard")
    namespace = {"apiVersion": "v1", "kind": "Namespace"}
    last = template("yard", namespace, down("spec.yard", "metadata.name"))

    claim = sheds.settle(sheds.settle(shed(template("door", config_map(yard)), last, yard=yard)))

    assert said(claim, "Ready") == ("True", "Available")
    assert maps_in(plane, yard).keys() == {"door"}


def test_a_composed_resource_in_use_stays_on_record_until_it_can_be_deleted(plane, huts, hut, home):
    obj = huts.settle(hut(template("door", config_map(""))))
    door = maps_in(plane, home)["door"]
    of = {"apiVersion": "v1", "kind": "ConfigMap", "resourceRef": {"name": Key.of(door).name}}
    usage = {"apiVersion": "protection.crossplane.io/v1beta1", "kind": "Usage"}
    usage |= {"metadata": {"name": "hinge", "namespace": home}, "spec": {"of": of, "reason": "no"}}
    plane.until(plane.apply(usage), "Ready")
    trial = "delete", "configmap", Key.of(door).name, "-n", home, "--dry-run=server"
    eventually(lambda: "in-use" in plane.cluster.kubectl(*trial, check=False))
    name = obj["spec"]["crossplane"]["compositionRef"]["name"]
    compose(plane, huts.composite, template("gate", config_map("")), name=name)

    assert unsynced(huts.settle(obj)) == "door"
    assert maps_in(plane, home).keys() == {"door", "gate"}

    plane.delete(usage)
    plane.until_gone(usage)
    huts.settle(obj)
    assert maps_in(plane, home).keys() == {"gate"}


# Pipelines


def test_what_a_pipeline_says_reaches_composite_and_claim_once(plane, sheds, home, scripted):
    door = Resource(config_map(home), ready=True)
    desired = State(Resource({"status": {"a": 1, "b": None}, "spec": {"c": 1}}), {"door": door})
    scripted.response = Response(
        desired,
        reports=[Report("normal", "for both", to_claim=True), Report("warning", "internal")],
        conditions=[
            CustomCondition("Painted", "True", "Dry", to_claim=True),
            CustomCondition("Audited", "Unknown", "Pending"),
        ],
        ttl=10,
    )
    name = compose(plane, sheds.composite, **scripted.spec)
    claim = sheds.settle(plane.apply(instance(sheds.claim, home, compositionRef={"name": name})))
    composite = sheds.composite_of(claim)

    assert claim["status"]["a"] == 1
    assert "c" not in composite["spec"]
    assert (said(claim, "Painted"), said(claim, "Audited")) == (("True", "Dry"), (None, None))
    assert said(composite, "Audited") == ("Unknown", "Pending")
    told = ["".join(notes_on(plane, each)) for each in (claim, composite)]
    assert [("for both" in text, "internal" in text) for text in told] == [(1, 0), (1, 1)]
    assert 9 <= sheds.run(composite).seconds <= 11
    assert writes_of(plane, sheds, claim) == []

    desired.composite.object = {}
    assert "a" not in sheds.settle(claim)["status"]
    assert writes_of(plane, sheds, claim) == []


def test_a_fatal_result_changes_no_composed_resource(plane, huts, hut, home, scripted):
    painted, swept = (CustomCondition(type, "True", "Done") for type in ("Painted", "Swept"))
    door = {"door": Resource(config_map(""), ready=True)}
    scripted.response = Response(State(resources=door), conditions=[painted, swept])
    obj = huts.settle(hut(pipeline=scripted.spec))
    before = maps_in(plane, home)

    roof = State(resources={"roof": Resource(config_map(""))})
    scripted.response = Response(roof, reports=[Report("fatal", "no paint")], conditions=[swept])
    obj = huts.settle(obj)

    assert maps_in(plane, home) == before
    assert "no paint" in said(obj, "Synced")[1]
    assert conditions.find(obj, "Painted")["reason"] == "FatalError"
    assert [said(obj, type)[0] for type in ("Painted", "Swept")] == ["Unknown", "True"]


def test_native_references_follow_the_templates_even_if_one_comes_late(plane, huts, hut, home):
    late = template("late", config_map(""), down("spec.x", "data.x", policy=REQUIRED))
    obj = huts.settle(hut(late, template("early", config_map(""))))

    obj = huts.settle(plane.patch(obj, {"spec": {"x": "set"}}))

    made = maps_in(plane, home)
    assert obj["spec"]["crossplane"]["resourceRefs"] == [
        pointer(made["late"]),
        pointer(made["early"]),
    ]


def test_a_resource_with_an_empty_name_is_observed_and_kept(plane, huts, hut, home, scripted):
    """function-kcl gives that name to an object that has no `metadata.name`."""
    scripted.response = Response(State(resources={"": Resource(config_map(""))}))
    obj = huts.settle(hut(pipeline=scripted.spec))
    made = maps_in(plane, home)

    obj = huts.settle(obj)

    assert said(obj, "Synced")[0] == "True"
    assert list(made) == [""]
    assert maps_in(plane, home) == made
    composed = observed.existing(observed.KindCache(plane.client), huts.definition, obj)
    assert [it.name for it in composed] == [""]


def test_a_pipelines_references_are_sorted(huts, hut, scripted):
    resources = {name: Resource(config_map("", name)) for name in "cab"}
    scripted.response = Response(State(resources=resources))

    obj = huts.settle(hut(pipeline=scripted.spec))

    assert [ref["name"] for ref in obj["spec"]["crossplane"]["resourceRefs"]] == ["a", "b", "c"]


@pytest.mark.parametrize("user_stays", [True, False])
def test_a_dropped_usage_waits_only_for_a_user_that_is_dropped_too(
    plane, huts, hut, home, scripted, user_stays
):
    def end(name):
        return {"apiVersion": "v1", "kind": "ConfigMap", "resourceRef": {"name": name}}

    usage = {"apiVersion": "protection.crossplane.io/v1beta1", "kind": "Usage"}
    usage |= {"metadata": {"name": "hinge", "namespace": home}}
    usage |= {"spec": {"of": end("frame"), "by": end("door")}}
    frame, door = config_map(home, "frame"), config_map(home, "door")
    resources = {"frame": Resource(frame), "door": Resource(door), "hinge": Resource(usage)}
    scripted.response = Response(State(resources=resources))
    obj = huts.settle(hut(pipeline=scripted.spec))
    plane.until(usage, "Ready")
    plane.patch(door, {"metadata": {"finalizers": ["example.org/hold"]}})

    for name in ["hinge"] if user_stays else ["hinge", "door"]:
        del resources[name]
    eventually(lambda: huts.run(obj), ignoring=[ConflictError])

    if not user_stays:
        plane.until(usage, "Ready", "False", "Waiting for ConfigMap")
        plane.patch(door, {"metadata": {"finalizers": None}})
    plane.until_gone(usage)


def test_only_the_pipeline_says_what_is_ready(huts, hut, scripted):
    desired = State(resources={name: Resource(config_map("")) for name in "abcde"})
    scripted.response = Response(desired)
    obj = huts.settle(hut(pipeline=scripted.spec))
    assert said(obj, "Ready") == ("False", "Unready resources: a, b, c, and 2 more")

    desired.composite.ready = True
    assert said(huts.settle(obj), "Ready") == ("True", "Available")


# Selection


def test_the_order_in_which_a_composition_is_chosen(plane, sheds, home):
    door, tag = template("door", config_map(home)), {"tag": unique("tag")}
    named, default, enforced = (compose(plane, sheds.composite, door) for _ in range(3))
    labelled = compose(plane, sheds.composite, door, labels=tag)
    usual = sheds.having(defaultCompositionRef={"name": default})
    strict = usual.having(enforcedCompositionRef={"name": enforced})
    by_name, by_label = {"name": named}, {"matchLabels": tag}

    def chosen(kinds, **spec):
        claim = kinds.settle(plane.apply(instance(sheds.claim, home, **spec)))
        assert writes_of(plane, kinds, claim) == []
        return claim["spec"]["compositionRef"]["name"]

    assert chosen(usual) == default
    assert chosen(usual, compositionSelector=by_label) == labelled
    assert chosen(usual, compositionSelector=by_label, compositionRef=by_name) == named
    assert chosen(strict, compositionRef=by_name) == enforced


def test_a_composition_for_another_kind_is_never_used(plane, sheds, huts, home):
    tag = {"tag": unique("tag")}
    name = compose(plane, huts.composite, template("door", config_map(home)), labels=tag)
    for spec, why in [
        ({"compositionSelector": {"matchLabels": tag}}, "no compatible Compositions found"),
        ({"compositionRef": {"name": name}}, "compositeTypeRef is not XShed"),
        ({"compositionRef": {"name": "missing"}}, "Composition missing does not exist"),
    ]:
        obj = sheds.settle(plane.apply(instance(sheds.composite, **spec)))
        assert why in said(obj, "Synced")[1]


def test_update_policies(plane, sheds, home):
    name, stable = unique("recipe"), {"channel": "stable"}

    def publish(version, labels):
        door = template("door", config_map(home), up("data.v", "status.v"))
        door["base"]["data"] = {"v": version}
        compose(plane, sheds.composite, door, name=name, labels=labels)

    def versions():
        return [sheds.settle(claim)["status"]["v"] for claim in claims]

    publish("1", stable)
    claims = [
        plane.apply(instance(sheds.claim, home, compositionRef={"name": name}, **spec))
        for spec in (
            {},
            {"compositionUpdatePolicy": "Manual"},
            {"compositionRevisionSelector": {"matchLabels": stable}},
        )
    ]
    assert versions() == ["1", "1", "1"]
    first = plane.find(claims[0])["spec"]["compositionRevisionRef"]
    publish("2", stable)
    publish("3", {})
    assert versions() == ["3", "1", "2"]

    pin = {"compositionUpdatePolicy": "Manual", "compositionRevisionRef": first}
    plane.patch(claims[0], {"spec": pin})
    plane.patch(claims[1], {"spec": {"compositionUpdatePolicy": "Automatic"}})
    assert versions() == ["1", "3", "2"]


def test_a_claim_can_take_back_a_choice_that_it_made_in_place_of_the_controller(plane, sheds, home):
    tag, door = {"tag": unique("tag")}, template("door", config_map(home))
    compose(plane, sheds.composite, door, labels=tag)
    claim = instance(sheds.claim, home, compositionSelector={"matchLabels": tag})
    sheds.settle(plane.apply(claim))
    other = compose(plane, sheds.composite, door)
    revision = revisions.revision_of(plane.client.get(COMPOSITION, Key("", other)))
    choices = {
        "compositionRef": {"name": other},
        "compositionRevisionRef": {"name": Key.of(revision).name},
        "compositionUpdatePolicy": "Manual",
    }
    sheds.settle(plane.patch(claim, {"spec": choices}))
    compose(plane, sheds.composite, door | {"name": "gate"}, name=other)

    claim = plane.patch(
        claim, {"spec": {"compositionRef": None, "compositionUpdatePolicy": "Automatic"}}
    )

    assert said(sheds.settle(claim), "Synced") == ("True", "ReconcileSuccess")
    assert maps_in(plane, home).keys() == {"gate"}


def test_a_pinned_revision_is_no_way_round_an_enforced_composition(plane, sheds, shed, home):
    revision = sheds.settle(shed())["spec"]["compositionRevisionRef"]
    only = compose(plane, sheds.composite, template("gate", config_map(home)))
    strict = sheds.having(enforcedCompositionRef={"name": only})

    claim = strict.settle(shed(compositionUpdatePolicy="Manual", compositionRevisionRef=revision))

    assert "which is enforced" in said(strict.composite_of(claim), "Synced")[1]
    assert "resourceRefs" not in strict.composite_of(claim)["spec"]


# Claims


def test_what_stays_on_the_claim(plane, sheds, shed, home):
    bystander = plane.apply(config_map(home, "bystander"))
    claim = shed(
        writeConnectionSecretToRef={"name": "keys"},
        resourceRefs=[pointer(bystander) | {"namespace": home}],
    )
    marks = {"team": "a", "app.kubernetes.io/name": "b", "x.k8s.io/y": "c", CLAIM_NAME: "other"}
    plane.patch(claim, {"metadata": {"labels": marks, "annotations": marks}})
    sheds.run(claim)

    composite = sheds.composite_of(claim)
    assert composite["spec"].keys() == {"claimRef", "compositionRef", "compositionUpdatePolicy"}
    assert meta.labels(composite) == {
        "team": "a",
        CLAIM_NAME: claim["metadata"]["name"],
        "crossplane.io/claim-namespace": home,
    }
    assert meta.annotations(composite).keys() & marks.keys() == {"team", CLAIM_NAME}
    assert said(plane.find(claim), "Ready")[0] == "False"


def test_only_the_listed_keys_are_published(plane, sheds, shed, home):
    details = [detail("key", "brass"), detail("master", "steel")]
    door = template("door", config_map(home), connectionDetails=details)
    claim = shed(door, writeConnectionSecretToRef={"name": "keys"})

    claim = sheds.having(connectionSecretKeys=["key"]).settle(claim)

    composite = sheds.composite_of(claim)
    assert secrets.decode(secret_of(plane, claim)) == {"key": "brass"}
    assert Key.of(secret_of(plane, composite)) == (home, composite["metadata"]["uid"])
    assert claim["status"]["connectionDetails"]["lastPublishedTime"]


def test_what_another_finalizer_keeps_says_that_it_is_being_deleted(plane, sheds, shed):
    claim = sheds.settle(shed())
    both = claim, sheds.composite_of(claim)
    for obj in both:
        plane.patch(obj, {"metadata": {"finalizers": [*meta.finalizers(obj), "example.org/hold"]}})
    plane.delete(claim)

    for obj in both:
        assert [sheds.run(obj), sheds.run(obj)] == [Retry(soon=True), Done()]
        assert said(plane.find(obj), "Ready") == ("False", "Deleting")


def test_a_pause_stops_even_deletion_and_a_request_is_echoed(plane, sheds, shed, home):
    claim = sheds.settle(shed())
    composite = sheds.composite_of(claim)

    def annotate(obj, name, value):
        return sheds.settle(plane.patch(obj, {"metadata": {"annotations": {name: value}}}))

    annotate(claim, meta.RECONCILE_REQUESTED, "first")
    annotate(composite, meta.RECONCILE_REQUESTED, "second")
    handled = [
        sheds.settle(each)["status"]["lastHandledReconcileAt"] for each in (claim, composite)
    ]
    assert handled == ["first", "second"]

    annotate(composite, meta.PAUSED, "true")
    plane.delete(maps_in(plane, home)["door"])
    annotate(claim, meta.PAUSED, "true")
    plane.delete(claim)
    assert conditions.find(sheds.settle(claim), "Synced")["reason"] == "ReconcilePaused"
    assert not meta.is_deleting(plane.find(composite))
    assert maps_in(plane, home) == {}

    assert annotate(claim, meta.PAUSED, None) is None
    assert annotate(composite, meta.PAUSED, None) is None


@pytest.mark.parametrize("dies", [False, True])
def test_a_claim_that_vanishes_takes_its_new_composite_along_unless_the_worker_dies(
    plane, sheds, shed, dies
):
    """The second case is the limit that docs/control-plane/safety.md states."""
    wanted = instance(sheds.composite)
    claim = shed(resourceRef=pointer(wanted))

    def overtake(when, write):
        if when == "after" and write.startswith("PATCH") and "/xsheds/" in write:
            plane.patch(claim, {"metadata": {"finalizers": None}})
            plane.delete(claim)
            if dies:
                raise Killed

    with suppress(Killed):
        sheds.run(claim, intercepted(plane.client, overtake))
    sheds.run(claim)

    assert plane.find(claim) is None
    assert bool(plane.find(wanted)) == dies


# What is somebody else's


def test_a_claim_cannot_read_take_or_delete_anothers_composite(plane, sheds, shed, cluster, home):
    door = template(
        "door",
        config_map(home, x="private"),
        up("data.x", "status.x"),
        connectionDetails=[detail("key", "brass")],
    )
    bound = sheds.composite_of(victim := sheds.settle(shed(door)))
    nested = instance(sheds.composite)
    meta.set_controller(nested, bound)
    elsewhere = cluster.namespace()

    for target, why in [(bound, "another claim"), (plane.apply(nested), "part of another")]:
        claim = instance(sheds.claim, elsewhere, victim["metadata"]["name"])
        claim["metadata"]["finalizers"] = ["finalizer.apiextensions.crossplane.io"]
        claim["spec"] = {
            "resourceRef": pointer(target),
            "writeConnectionSecretToRef": {"name": "k"},
        }

        assert sheds.run(plane.apply(claim)) == Done()
        assert why in said(plane.find(claim), "Synced")[1]
        assert plane.find(claim)["status"].keys() == {"conditions"}
        assert secret_of(plane, claim) is None

        plane.delete(claim)
        sheds.run(claim)
        assert plane.find(claim) is None
        assert plane.find(target) == target


def test_of_two_claims_that_race_for_one_name_the_second_loses(plane, sheds, shed):
    wanted = pointer(instance(sheds.composite))
    slow, quick = shed(resourceRef=wanted), shed(resourceRef=wanted)

    def overtake(when, path):
        if when == "before" and "/xsheds/" in path:
            sheds.run(quick)

    with pytest.raises(ConflictError):
        sheds.run(slow, intercepted(plane.client, overtake))

    assert sheds.composite_of(quick)["spec"]["claimRef"]["name"] == quick["metadata"]["name"]


def test_resource_refs_reach_only_the_composites_own(plane, huts, hut, home):
    huts.run(hut(template("door", config_map("", x="1"))))
    theirs = maps_in(plane, home)
    loose = config_map(home, "loose", x="2")
    loose["metadata"]["annotations"] = {"crossplane.io/composition-resource-name": "gate"}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": home}}
    targets = [theirs["door"], plane.apply(loose), plane.find(namespace)]
    peek = up("data.x", "status.x")
    templates = [template(name, config_map(""), peek) for name in ("door", "gate")]

    obj = hut(*templates, refs=map(pointer, targets))
    huts.run(obj)

    obj = plane.find(obj)
    assert said(obj, "Synced")[0] == "True"
    assert "x" not in obj["status"]
    assert not any(pointer(t) in obj["spec"]["crossplane"]["resourceRefs"] for t in targets)
    assert [plane.find(target) for target in targets] == targets


def test_a_name_that_is_taken_is_adopted_only_if_nothing_holds_it(plane, huts, hut, home):
    held = config_map(home, "held")
    meta.set_controller(held, free := plane.apply(config_map(home, "free")))
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls", "namespace": home}}
    others = [plane.apply(held), plane.apply(secret)]
    bases = {"held": config_map(""), "tls": secret, "free": config_map("")}

    def named(name):
        return down("kind", "metadata.name", transforms=[{"type": "map", "map": {"Hut": name}}])

    obj = huts.settle(hut(*(template(name, base, named(name)) for name, base in bases.items())))

    assert unsynced(obj) == "held, tls"
    assert any(note.startswith('composed resource "tls": ') for note in notes_on(plane, obj))
    assert said(obj, "Ready")[0] == "False"
    assert obj["spec"]["crossplane"]["resourceRefs"] == [pointer(free)]
    assert meta.is_controlled_by(plane.find(free), obj)
    assert [plane.find(each) for each in others] == others


def test_composed_resources_restored_without_owners_are_taken_back(plane, huts, hut, home):
    obj = huts.settle(hut(template("door", config_map(""))))
    door = plane.patch(maps_in(plane, home)["door"], {"metadata": {"ownerReferences": None}})
    plane.delete(obj)
    huts.run(obj)
    copy = instance(huts.composite, home, obj["metadata"]["name"], **obj["spec"])

    restored = huts.settle(plane.apply(copy))

    assert meta.labels(restored)[meta.COMPOSITE] == meta.labels(door)[meta.COMPOSITE]
    assert maps_in(plane, home)["door"]["metadata"]["uid"] == door["metadata"]["uid"]
    assert meta.is_controlled_by(plane.find(door), restored)


def test_a_secret_reference_neither_reads_nor_overwrites(plane, sheds, kennels, shed, home):
    data = {"metadata": {"name": "vault", "namespace": home}, "data": secrets.encode({"pin": "1"})}
    vault = plane.client.create(SECRET, data)
    reference = {"writeConnectionSecretToRef": data["metadata"]}
    pin = {"type": "FromConnectionSecretKey", "fromConnectionSecretKey": "pin"}
    child = template("dog", instance(kennels.composite, **reference), connectionDetails=[pin])

    reader = sheds.settle(shed(child, writeConnectionSecretToRef={"name": "loot"}))
    assert secrets.decode(secret_of(plane, reader)) == {}

    claim = sheds.settle(shed(writeConnectionSecretToRef={"name": "vault"}))
    composite = sheds.settle(plane.patch(sheds.composite_of(claim), {"spec": reference}))
    assert all("choose another name" in said(each, "Synced")[1] for each in (claim, composite))
    assert plane.find(vault) == vault


def test_a_composite_that_was_made_without_a_claim_goes_only_to_the_claim_that_it_names(
    plane, sheds, cluster, home
):
    door = template("door", config_map(home), connectionDetails=[detail("key", "brass")])
    name = compose(plane, sheds.composite, door, writeConnectionSecretsToNamespace=home)
    free = sheds.settle(plane.apply(instance(sheds.composite, compositionRef={"name": name})))
    spec = {"resourceRef": pointer(free), "writeConnectionSecretToRef": {"name": "keys"}}
    stranger, heir = (
        plane.apply(instance(sheds.claim, cluster.namespace(), "same", **spec)) for _ in range(2)
    )

    for claim in (stranger, heir):
        assert "was made without a claim" in said(sheds.settle(claim), "Synced")[1]
        assert secret_of(plane, claim) is None
    assert plane.find(free) == free

    plane.patch(free, {"spec": {"claimRef": pointer(heir) | Key.of(heir)._asdict()}})
    assert said(sheds.settle(heir), "Ready") == ("True", "Available")
    assert secrets.decode(secret_of(plane, heir)) == {"key": "brass"}

    plane.delete(stranger)
    assert sheds.settle(stranger) is None
    assert not meta.is_deleting(plane.find(free))


def test_a_claim_cannot_ask_its_composed_resources_to_adopt(plane, sheds, shed):
    """Many Compositions copy all annotations to a cluster-scoped resource, with any name."""
    bound, new = sheds.settle(shed()), shed()
    for claim in (bound, new):
        plane.patch(claim, {"metadata": {"annotations": {meta.ADOPT: "true"}}})

    sheds.settle(bound)
    assert meta.ADOPT not in meta.annotations(sheds.composite_of(bound))
    assert "a claim cannot adopt" in said(sheds.settle(new), "Synced")[1]
    assert "resourceRef" not in plane.find(new)["spec"]


def test_a_bound_composite_that_loses_its_claim_ref_goes_back_to_its_own_claim(plane, sheds, shed):
    composite = sheds.composite_of(claim := sheds.settle(shed()))
    plane.patch(composite, {"spec": {"claimRef": None}})

    assert said(sheds.settle(shed(resourceRef=pointer(composite))), "Synced")[0] == "False"
    assert said(sheds.settle(claim), "Ready") == ("True", "Available")
    assert plane.find(composite)["spec"]["claimRef"] == composite["spec"]["claimRef"]


def test_a_claim_cannot_take_a_composite_by_giving_its_name_to_a_composed_resource(
    plane, sheds, kennels, shed, home
):
    free = plane.apply(instance(kennels.composite, colour="theirs"))
    named = down("spec.pet", "metadata.name")
    dog = template("dog", instance(kennels.composite, colour="ours"), named)

    composite = sheds.composite_of(sheds.settle(shed(dog, pet=free["metadata"]["name"])))

    assert f"label it {CLAIM_NAMESPACE}={home}" in said(composite, "Synced")[1]
    assert plane.find(free) == free

    plane.patch(free, {"metadata": {"labels": {CLAIM_NAMESPACE: home}}})
    sheds.settle(composite)
    assert meta.is_controlled_by(plane.find(free), composite)


def test_a_claim_cannot_pass_its_composite_off_as_another(plane, sheds, kennels, shed):
    orphan = instance(kennels.composite, colour="theirs")
    orphan["metadata"]["labels"] = {meta.COMPOSITE: "gone"}
    orphan = plane.apply(orphan)
    dog = template("dog", instance(kennels.composite), down("spec.pet", "metadata.name"))
    claim = shed(dog, pet=orphan["metadata"]["name"])

    sheds.settle(plane.patch(claim, {"metadata": {"labels": {meta.COMPOSITE: "gone"}}}))

    assert plane.find(orphan) == orphan
