"""A managed resource that Kubernetes deletes although its finalizer has just been saved."""

import itertools
from contextlib import suppress
from types import SimpleNamespace

import pytest

from reconcilers.kube.errors import ConflictError
from reconcilers.managed import rollback
from tests.reconcilers.classic_provider import TOY, Toys


def vanish(world, toy):
    """Has the result of a DELETE that read the object before it had a finalizer."""
    world.client.patch(TOY, toy, {"metadata": {"finalizers": None}})
    world.client.delete(TOY, toy)


@pytest.mark.parametrize("assigns", [False, True])
def test_vanishing_after_any_write_of_the_first_pass_leaks_nothing(world, assigns):
    world.options(assigns_external_name=assigns)
    world.shop.assigns_names = assigns
    for write in itertools.count():
        toy = world.toy()
        world.tap.after[len(world.tap.writes) + write] = lambda toy=toy: vanish(world, toy)
        world.run(TOY, toy)
        if world.tap.after:
            break
        assert world.shop.toys == {}, f"after write {write}"
    assert "delete" in world.shop.calls


def test_a_new_resource_of_the_same_name_does_not_hide_that_it_vanished(world):
    toy = world.toy()
    spec = world.get(TOY, toy)["spec"]
    world.shop.during["create"] = lambda: (vanish(world, toy), world.add(TOY, toy.name, spec=spec))
    with suppress(ConflictError):
        world.run(TOY, toy)
    assert ("create" in world.shop.calls, world.shop.toys) == (True, {})


def test_a_create_that_is_slow_to_show_and_a_delete_that_fails_once_are_outlasted(
    world, monkeypatch
):
    toy, shop = world.toy(), world.shop

    def create_late(self, resource):
        vanish(world, toy)
        answers = iter([{}, {toy.name: 1}])
        shop.during["observe"] = lambda: shop.toys.update(next(answers, {}))

    monkeypatch.setattr(Toys, "create", create_late)
    shop.failing["delete"] = OSError("busy")
    shop.during["delete"] = lambda: shop.calls.count("delete") > 1 and shop.failing.clear()
    world.run(TOY, toy)
    assert (shop.calls.count("delete"), shop.toys) == (2, {})


def test_what_cannot_be_rolled_back_is_named_in_a_warning(world, monkeypatch):
    # Only the rollback's pauses are skipped. A short timeout could run out before the create.
    pauses = []
    clock = SimpleNamespace(monotonic=lambda: sum(pauses), sleep=pauses.append)
    monkeypatch.setattr(rollback, "time", clock)
    toy = world.toy()
    world.shop.during["create"] = lambda: vanish(world, toy)
    world.shop.failing["delete"] = OSError("locked")
    world.run(TOY, toy)
    assert "LeakedExternalResource" in world.reasons(toy)


@pytest.mark.parametrize("why", ["retained", "existed"])
def test_a_rollback_keeps_what_is_retained_or_was_there_before(world, why):
    toy = world.toy(reclaimPolicy="Retain" if why == "retained" else "Delete")
    if why == "existed":
        world.shop.toys[toy.name] = 9
    for operation in ("create", "update"):
        world.shop.during[operation] = lambda: vanish(world, toy)
    world.run(TOY, toy)
    assert (world.get(TOY, toy), list(world.shop.toys)) == (None, [toy.name])
