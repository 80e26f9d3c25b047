"""Editing a classic claim after its resource was made, and a claim that goes too early."""

import itertools
from contextlib import suppress

import pytest

from reconcilers.kube.client import Query
from reconcilers.resource import meta
from reconcilers.resource.keys import Key
from tests.reconcilers.classic_provider import (
    CLAIM,
    CLASS,
    PROVIDER,
    SHELF,
    SHELF_CLASS,
    TOY,
    Crash,
    crash,
    ref,
)

NO_EFFECT = ("False", "ChangeHasNoEffect")


def made_for(world, claim):
    """Every resource that names the claim."""
    return [
        (kind, Key.of(obj))
        for kind in (TOY, SHELF)
        for obj in world.client.items(Query(kind))
        if obj["spec"].get("claimRef") == ref(CLAIM, claim) | {"namespace": claim.namespace}
    ]


def converge(world, claim):
    for _ in range(3):
        with suppress(Crash):
            world.settle(CLAIM, claim)
        for kind, key in made_for(world, claim):
            world.run(kind, key)
    world.settle(CLAIM, claim)


def edit(world, claim, **spec):
    world.client.patch(CLAIM, claim, {"spec": spec})
    converge(world, claim)


def resource_of(world, claim):
    [(kind, key)] = made_for(world, claim)
    return world.get(kind, key)


def forget_the_record(world, claim):
    world.annotate(*made_for(world, claim)[0], {"xplane-admin.dev/claimed-with": None})


def test_a_bound_claim_says_that_an_edit_has_no_effect_until_it_is_undone(world):
    deleting, retaining = world.class_(), world.class_(reclaimPolicy="Retain")
    claim = world.claim(classRef=ref(CLASS, deleting), colour="red")
    converge(world, claim)
    before = resource_of(world, claim)["spec"]

    edit(world, claim, classRef=ref(CLASS, retaining), colour=None)
    *state, message = world.condition(CLAIM, claim, "UpToDate")
    assert tuple(state) == NO_EFFECT
    for words in ("spec.classRef, spec.colour", deleting.name, "in force is Delete", "its data"):
        assert words in message
    assert resource_of(world, claim)["spec"] == before
    assert [world.condition(CLAIM, claim, type)[0] for type in ("Ready", "Synced")] == ["True"] * 2

    world.client.patch(*made_for(world, claim)[0], {"spec": {"reclaimPolicy": "Retain"}})
    world.settle(CLAIM, claim)
    assert "in force is Retain" in world.condition(CLAIM, claim, "UpToDate")[2]

    edit(world, claim, classRef=ref(CLASS, deleting), colour="red")
    assert world.condition(CLAIM, claim, "UpToDate")[0] is None


def test_an_edit_is_told_from_a_change_of_class_on_a_resource_without_a_record(world):
    class_ = world.class_()
    claim = world.claim(classRef=ref(CLASS, class_), colour="red")
    converge(world, claim)
    forget_the_record(world, claim)
    world.client.patch(CLASS, class_, {"specTemplate": {"forProvider": {"size": 9}}})

    edit(world, claim, colour="blue")
    assert "of spec.colour has no effect" in world.condition(CLAIM, claim, "UpToDate")[2]
    edit(world, claim, colour="red")
    assert world.condition(CLAIM, claim, "UpToDate")[0] is None


@pytest.mark.parametrize(
    ("operation", "has_record"), [("observe", True), ("observe", False), ("create", True)]
)
def test_correcting_a_claim_that_never_provisioned_takes_effect(world, operation, has_record):
    world.shop.failing[operation] = ValueError("no such colour")
    claim = world.claim(classRef=ref(CLASS, world.class_()), colour="octarine")
    converge(world, claim)
    if not has_record:
        forget_the_record(world, claim)

    edit(world, claim, colour="red", classRef=ref(CLASS, world.class_(reclaimPolicy="Retain")))
    world.shop.failing.clear()
    converge(world, claim)
    spec = resource_of(world, claim)["spec"]
    assert (spec["forProvider"]["colour"], spec["reclaimPolicy"]) == ("red", "Retain")
    assert world.condition(CLAIM, claim, "Ready")[0] == "True"
    assert world.condition(CLAIM, claim, "UpToDate")[0] is None


def test_a_corrected_selector_chooses_again(world):
    world.class_(metadata={"labels": {"tier": "broken"}}, providerRef={"name": "nobody"})
    world.class_(metadata={"labels": {"tier": "sound"}}, kind=SHELF_CLASS)
    claim = world.claim(classSelector={"matchLabels": {"tier": "broken"}})
    converge(world, claim)

    edit(world, claim, classSelector={"matchLabels": {"tier": "sound"}})
    assert resource_of(world, claim)["kind"] == SHELF.kind
    assert world.condition(CLAIM, claim, "Ready")[0] == "True"


def test_a_new_selector_does_not_displace_a_class_that_the_user_named(world):
    named = ref(CLASS, world.class_(reclaimPolicy="Retain", providerRef={"name": "nobody"}))
    world.class_(metadata={"labels": {"tier": "sound"}})
    converge(world, claim := world.claim(classRef=named))
    edit(world, claim, classSelector={"matchLabels": {"tier": "sound"}})
    assert resource_of(world, claim)["spec"]["classRef"] == named


def test_a_crash_while_a_claim_moves_to_another_provider_leaves_one_resource(world):
    broken = world.class_(providerRef={"name": "nobody"})
    sound = world.class_(providerRef={"name": world.add(PROVIDER).name})
    for write in itertools.count():
        claim = world.claim(classRef=ref(CLASS, broken))
        world.settle(CLAIM, claim)
        world.client.patch(CLAIM, claim, {"spec": {"classRef": ref(CLASS, sound)}})
        world.tap.after[len(world.tap.writes) + write] = crash
        with suppress(Crash):
            world.settle(CLAIM, claim)
        has_crashed = not world.tap.after
        world.tap.after.clear()
        world.settle(CLAIM, claim)
        assert resource_of(world, claim)["spec"]["classRef"] == ref(CLASS, sound)
        if not has_crashed:
            break
    assert write > 3


def test_an_edit_reaches_neither_a_resource_being_created_nor_one_that_an_admin_made(world):
    other = ref(CLASS, world.class_(reclaimPolicy="Retain"))
    world.shop.observed = {"ready": False}
    creating = world.claim(classRef=ref(CLASS, world.class_()))
    holder = ref(CLAIM, Key("", "reserved")) | {"namespace": world.namespace}
    toy = world.toy(claimRef=holder, providerRef={"name": "nobody"})
    reserved = world.add(CLAIM, "reserved", spec={"resourceRef": ref(TOY, toy)})

    for claim in (creating, reserved):
        converge(world, claim)
        before = resource_of(world, claim)["spec"]
        edit(world, claim, classRef=other)
        assert resource_of(world, claim)["spec"] == before
        assert world.condition(CLAIM, claim, "UpToDate")[:2] == NO_EFFECT


def test_a_claim_that_asks_to_adopt_creates_nothing(world):
    annotations = {meta.ADOPT: "true", meta.EXTERNAL_NAME: "hierloom"}
    claim = world.claim(metadata={"annotations": annotations}, classRef=ref(CLASS, world.class_()))
    converge(world, claim)
    assert (world.shop.toys, made_for(world, claim)) == ({}, [])
    assert "a claim cannot adopt" in world.condition(CLAIM, claim, "Synced")[2]


@pytest.mark.parametrize("is_bound", [False, True])
def test_a_claim_that_went_unnoticed_takes_along_only_what_was_never_bound(world, is_bound):
    claim = world.claim(classRef=ref(CLASS, world.class_()))
    if is_bound:
        converge(world, claim)
    else:
        world.tap.after[1] = crash
        with pytest.raises(Crash):
            world.run(CLAIM, claim)
    [(_, toy)] = made_for(world, claim)
    world.client.patch(CLAIM, claim, {"metadata": {"finalizers": None}})
    world.client.delete(CLAIM, claim)

    world.run(CLAIM, claim)
    world.settle(TOY, toy)
    assert bool(world.get(TOY, toy)) == bool(world.shop.toys) == is_bound


def test_the_default_external_name_does_not_follow_a_claim_to_a_kind_that_assigns_names(world):
    claim = world.claim(classRef=ref(CLASS, world.class_(providerRef={"name": "nobody"})))
    converge(world, claim)
    default = meta.external_name(world.get(CLAIM, claim))
    assert default == meta.external_name(resource_of(world, claim)) != ""

    world.options(assigns_external_name=True)
    world.shop.assigns_names = True
    edit(world, claim, classRef=ref(CLASS, world.class_()))

    assert world.condition(CLAIM, claim, "Ready")[0] == "True"
    assigned = meta.external_name(resource_of(world, claim))
    assert meta.external_name(world.get(CLAIM, claim)) == assigned != default
