"""When the loop finds no external resource, and must not create one."""

import pytest

from reconcilers import RefusedError
from reconcilers.resource import meta
from tests.reconcilers.classic_provider import CLAIM, CLASS, TOY, Crash, crash, ref

MISSING = ("False", "ExternalResourceMissing")
AVAILABLE = ("True", "Available")


def state(world, toy, type="Ready"):
    return world.condition(TOY, toy, type)[:2]


def confirm(world, toy):
    world.annotate(TOY, toy, {meta.RECREATE: "true"})


def lose(world, toy):
    world.shop.toys.clear()
    world.settle(TOY, toy)


@pytest.fixture
def toy(world):
    """A Ready resource of a kind that holds data."""
    world.options(holds_data=True, safe_to_recreate=True)
    toy = world.toy()
    world.settle(TOY, toy)
    assert state(world, toy) == AVAILABLE
    return toy


def test_lost_data_is_missing_until_it_is_restored(world, toy):
    lose(world, toy)
    assert world.shop.toys == {}
    assert state(world, toy) == state(world, toy, "Synced") == MISSING
    assert meta.RECREATE in world.condition(TOY, toy, "Synced")[2]
    assert "ExternalResourceMissing" in world.reasons(toy)

    world.shop.toys[toy.name] = 1
    world.settle(TOY, toy)
    assert state(world, toy) == AVAILABLE
    assert state(world, toy, "Synced") == ("True", "ReconcileSuccess")


def test_a_loss_within_the_creation_grace_is_not_shown_as_ready(world, toy):
    world.options(holds_data=True, creation_grace=300)
    lose(world, toy)
    assert state(world, toy) == MISSING


def test_having_been_ready_outlasts_failures_and_a_restore_without_status(world, toy):
    world.shop.observed = {"ready": False}
    world.settle(TOY, toy)
    world.shop.failing["connect"] = OSError("down")
    world.settle(TOY, toy)
    world.shop.failing.clear()
    world.client.update_status(TOY, world.get(TOY, toy) | {"status": {}})

    lose(world, toy)
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)


@pytest.mark.parametrize("last_seen", [{}, {"ready": False, "message": "it is restarting"}])
def test_a_resource_that_was_ready_before_its_kind_held_data_is_protected(world, last_seen):
    toy = world.toy()
    world.settle(TOY, toy)
    world.shop.observed = last_seen
    world.settle(TOY, toy)

    world.options(holds_data=True)
    lose(world, toy)
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)


def test_a_resource_that_was_never_ready_is_created_again(world):
    world.options(holds_data=True)
    world.shop.observed = {"ready": False, "message": "warming up"}
    toy = world.toy()
    world.settle(TOY, toy)
    lose(world, toy)
    assert toy.name in world.shop.toys


def test_a_confirmation_counts_for_one_loss(world, toy):
    lose(world, toy)
    confirm(world, toy)
    world.settle(TOY, toy)
    assert state(world, toy) == AVAILABLE
    assert meta.RECREATE not in meta.annotations(world.get(TOY, toy))

    lose(world, toy)
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)


def test_a_confirmation_outlasts_a_create_that_crashes_or_fails(world, toy):
    lose(world, toy)
    confirm(world, toy)
    world.shop.during["create"] = crash
    with pytest.raises(Crash):
        world.run(TOY, toy)
    world.shop.during.clear()
    world.shop.failing["create"] = OSError("no room")
    world.run(TOY, toy)
    world.shop.failing.clear()

    world.settle(TOY, toy)
    assert state(world, toy) == AVAILABLE


@pytest.mark.parametrize("is_seen_in_time", [False, True])
def test_a_confirmation_given_before_the_loss_does_not_count(world, toy, is_seen_in_time):
    confirm(world, toy)
    if is_seen_in_time:
        world.settle(TOY, toy)
    lose(world, toy)
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)
    assert "IgnoredRecreate" in world.reasons(toy)

    confirm(world, toy)
    world.settle(TOY, toy)
    assert state(world, toy) == AVAILABLE


def test_a_confirmation_that_a_manifest_keeps_putting_back_does_not_count(world, toy):
    def sync():
        for _ in range(3):
            confirm(world, toy)
            world.run(TOY, toy)

    lose(world, toy)
    sync()
    assert state(world, toy) == AVAILABLE
    world.shop.toys.clear()
    sync()
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)
    assert "before the loss" in world.condition(TOY, toy, "Synced")[2]

    world.annotate(TOY, toy, {meta.RECREATE: None})
    world.settle(TOY, toy)
    sync()
    assert state(world, toy) == AVAILABLE


def test_a_confirmation_that_a_restore_overtook_does_not_cover_the_next_loss(world, toy):
    lose(world, toy)
    confirm(world, toy)
    world.shop.toys[toy.name] = 1
    world.settle(TOY, toy)
    lose(world, toy)
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)


def test_a_missing_resource_can_be_deleted(world, toy):
    lose(world, toy)
    world.client.delete(TOY, toy)
    world.settle(TOY, toy)
    assert world.get(TOY, toy) is None


def test_the_claim_of_a_missing_resource_stays_bound_and_is_not_ready(world):
    world.options(holds_data=True)
    claim = world.claim(classRef=ref(CLASS, world.class_()))
    world.settle(CLAIM, claim)
    toy = claim._replace(namespace="", name=world.get(CLAIM, claim)["spec"]["resourceRef"]["name"])
    world.settle(TOY, toy)
    world.settle(CLAIM, claim)

    lose(world, toy)
    world.settle(CLAIM, claim)
    status, _, message = world.condition(CLAIM, claim, "Ready")
    assert (status, world.get(CLAIM, claim)["status"]["bindingPhase"]) == ("False", "Bound")
    assert "does not exist" in message


@pytest.mark.parametrize(
    ("assigns", "asked"), [(False, {meta.ADOPT: "true"}), (True, {meta.ADOPT: "true"}), (True, {})]
)
def test_an_adoption_never_creates(world, assigns, asked):
    world.options(assigns_external_name=assigns)
    world.shop.toys["heirloom"] = 1
    toy = world.toy(metadata={"annotations": {meta.EXTERNAL_NAME: "hierloom", **asked}})
    world.settle(TOY, toy)
    assert "create" not in world.shop.calls
    assert state(world, toy, "Synced") == ("False", "NothingToAdopt")
    assert "hierloom" in world.condition(TOY, toy, "Synced")[2]

    world.annotate(TOY, toy, {meta.EXTERNAL_NAME: "heirloom"})
    world.settle(TOY, toy)
    assert (world.shop.toys, state(world, toy)) == ({"heirloom": 1}, AVAILABLE)


def test_an_adopted_resource_is_created_again_only_once_the_adoption_is_withdrawn(world, toy):
    world.annotate(TOY, toy, {meta.ADOPT: "true"})
    lose(world, toy)
    confirm(world, toy)
    world.settle(TOY, toy)
    assert (world.shop.toys, state(world, toy)) == ({}, MISSING)
    assert meta.ADOPT in world.condition(TOY, toy, "Synced")[2]

    world.annotate(TOY, toy, {meta.ADOPT: None})
    world.settle(TOY, toy)
    assert state(world, toy) == AVAILABLE


def test_a_refused_resource_is_not_ready_and_its_deletion_leaves_the_external_one(world, toy):
    world.shop.failing["observe"] = RefusedError("it is somebody else's")
    world.settle(TOY, toy)
    assert world.condition(TOY, toy, "Ready") == ("False", "Refused", "it is somebody else's")
    assert "atProvider" not in world.get(TOY, toy)["status"]

    world.client.delete(TOY, toy)
    world.settle(TOY, toy)
    assert (world.get(TOY, toy), list(world.shop.toys)) == (None, [toy.name])


def test_a_misspelt_request_to_adopt_creates_nothing(world):
    toy = world.toy(metadata={"annotations": {meta.ADOPT: "yes"}})
    world.settle(TOY, toy)
    assert world.shop.toys == {}
    assert 'must be "true" or "false"' in world.condition(TOY, toy, "Synced")[2]
