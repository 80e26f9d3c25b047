"""Pause, resume and undo, against a real API server."""

import pytest

from reconcilers.kube.client import Client
from reconcilers.resource import meta
from tests.actions.gadgets import KIND, Gadget, finish, step, turn
from tests.api.factories import link
from xplane_admin.access.models import User
from xplane_admin.actions import overlapping_pauses, pause, runner
from xplane_admin.actions.models import ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.audit.models import Record


@pytest.fixture
def tree(gadget):
    middle, leaf = Gadget(gadget.kube, gadget.admin), Gadget(gadget.kube, gadget.admin)
    link(gadget.row, "binds", middle.row)
    link(middle.row, "composes", leaf.row)
    return gadget, middle, leaf


def freeze(top):
    return top.start(ActionRequest(Verb.PAUSE, top.row.id, tree=True))


def undo(gadget, action):
    return gadget.start(ActionRequest(Verb.RESUME, undoes=action.id))


def lose_a_write(target, monkeypatch):
    step(target)
    with monkeypatch.context() as dying:
        dying.setattr(runner, "save_result", lambda *_: None)
        turn()


def states_until_done(action, tree):
    seen = []
    for _ in range(2 * len(tree)):
        turn()
        seen.append(tuple(one.paused() for one in tree))
    assert {outcome for outcome, _ in finish(action)} == {"applied"}
    return [sum(state) for state in dict.fromkeys(seen)], seen


@pytest.mark.walk
@pytest.mark.parametrize("undone", [False, True])
def test_a_tree_is_paused_from_the_top_and_resumed_from_the_bottom(tree, undone):
    top = tree[0]
    action = freeze(top)
    down = states_until_done(action, tree)
    back = (
        undo(top, action)
        if undone
        else top.start(ActionRequest(Verb.RESUME, top.row.id, tree=True))
    )
    up = states_until_done(back, tree)
    assert (down[0], up[0]) == ([0, 1, 2, 3], [3, 2, 1, 0])
    assert all(list(state) == sorted(state, reverse=True) for state in down[1] + up[1])
    assert not meta.annotations(top.kube.get(KIND, top.key))
    assert [record.outcome for record in Record.objects.filter(action_id=back.id)] == [
        "applied"
    ] * 3


def test_children_wait_for_a_parent_whose_worker_died(tree, monkeypatch):
    action = freeze(tree[0])
    with monkeypatch.context() as dying:
        dying.setattr(runner, "save_result", lambda *_: None)
        turn()
    for _ in range(4):
        turn()
    assert action.targets.exclude(turn_at=None, attempts=0).count() == 1


def test_undo_leaves_what_was_paused_before_and_what_was_paused_again(tree):
    top, middle, leaf = tree
    leaf.annotate(meta.PAUSED, "true")
    action = freeze(top)
    assert finish(action)[2] == ("skipped", pause.ALREADY_PAUSED)
    middle.annotate(meta.PAUSED, None)  # by hand, which leaves our mark behind
    middle.annotate(meta.PAUSED, "true")
    details = [detail for _, detail in finish(undo(top, action))]
    assert details == [pause.PAUSED_BEFORE, pause.PAUSED_AGAIN, "Resumed."]
    assert [one.paused() for one in tree] == [False, True, True]


def test_undo_leaves_what_a_later_action_paused_or_relies_on(tree):
    top, middle, leaf = tree
    action = freeze(top)
    finish(action)
    finish(freeze(top))  # a second click holds nothing
    finish(leaf.ask(Verb.RESUME).action)
    finish(leaf.ask(Verb.PAUSE).action)
    finish(middle.ask(Verb.PAUSE, user=User.objects.create_superuser("second")).action)
    details = [detail for _, detail in finish(undo(top, action))]
    assert details == [pause.PAUSED_AGAIN, overlapping_pauses.HELD, "Resumed."]


def copy_down(claim, composite):
    head = {"apiVersion": KIND.api_version, "kind": KIND.kind}
    annotations = meta.annotations(claim.kube.get(KIND, claim.key))
    copy = {**head, "metadata": {"name": composite.key.name, "annotations": annotations}}
    claim.kube.apply(KIND, copy, manager="apiextensions.crossplane.io/claim")


def test_a_pause_that_the_claim_copied_to_its_composite_is_ours_to_undo(tree):
    top, middle, _ = tree
    action = freeze(top)
    turn(), turn()
    copy_down(top, middle)
    assert middle.paused()
    assert [outcome for outcome, _ in finish(action)] == ["applied"] * 3
    finish(undo(top, action))
    assert not any(one.paused() for one in tree)


def test_an_old_mark_copied_from_the_claim_does_not_disown_a_pause(tree):
    top, middle, _ = tree
    top.annotate(pause.PAUSED_BY, "an earlier action")
    action = middle.ask(Verb.PAUSE).action
    finish(action)
    copy_down(top, middle)
    assert finish(undo(top, action)) == [("applied", "Resumed.")]


def test_the_mark_decides_where_the_server_keeps_no_names(gadget):
    gadget.kube.patch(KIND, gadget.key, {"metadata": {"managedFields": [{}]}})
    first = gadget.ask(Verb.PAUSE).action
    finish(first)
    finish(gadget.ask(Verb.RESUME).action)
    second = gadget.ask(Verb.PAUSE).action
    finish(second)
    assert "managedFields" not in gadget.kube.get(KIND, gadget.key)["metadata"]
    assert [finish(undo(gadget, one))[0][0] for one in (first, second)] == ["skipped", "applied"]


def test_steps_repeated_after_a_crash_know_their_own_writes(gadget, monkeypatch):
    target = gadget.ask(Verb.PAUSE)
    lose_a_write(target, monkeypatch)
    assert (gadget.paused(), step(target)) == (True, "applied")
    target = undo(gadget, target.action).targets.get()
    lose_a_write(target, monkeypatch)
    assert (gadget.paused(), step(target)) == (False, "applied")


def test_a_repeated_resume_leaves_a_new_pause_alone(gadget, monkeypatch):
    finish(gadget.ask(Verb.PAUSE).action)
    target = gadget.ask(Verb.RESUME)
    lose_a_write(target, monkeypatch)
    gadget.annotate(meta.PAUSED, "true")
    assert (step(target), gadget.paused()) == ("skipped", True)


def test_a_pause_that_lands_between_our_read_and_our_write_is_not_claimed(gadget, monkeypatch):
    target = gadget.ask(Verb.PAUSE)
    step(target)
    find = Client.find
    with monkeypatch.context() as racing:
        racing.setattr(
            Client, "find", lambda *a: (find(*a), gadget.annotate(meta.PAUSED, "true"))[0]
        )
        assert step(target) == "pending"
    assert (target.attempts, step(target)) == (0, "skipped")


def test_a_recreated_object_is_neither_paused_nor_resumed(gadget):
    action = gadget.ask(Verb.PAUSE).action
    finish(action)
    gadget.kube.delete(KIND, gadget.key)
    gadget.create()
    assert "created again" in finish(gadget.ask(Verb.PAUSE).action)[0][1]
    assert not gadget.paused()
    gadget.annotate(meta.PAUSED, "true")
    assert "created again" in finish(undo(gadget, action))[0][1]
    assert gadget.paused()
    assert set(ActionTarget.objects.values_list("recovery", flat=True)) == {"none"}


def test_a_write_that_may_have_let_a_deletion_finish_is_not_called_skipped(gadget, monkeypatch):
    gadget.annotate(meta.PAUSED, "true")
    target = gadget.ask(Verb.RESUME)
    lose_a_write(target, monkeypatch)
    gadget.kube.delete(KIND, gadget.key)
    assert step(target) == "unconfirmed"


def test_time_spent_waiting_for_a_worker_is_not_taken_from_the_retries(gadget, monkeypatch):
    target = gadget.ask(Verb.PAUSE)
    step(target)
    find = Client.find
    with monkeypatch.context() as busy:
        busy.setattr(Client, "find", lambda *a: (find(*a), gadget.report(phase="busy"))[0])
        assert step(target, later=60) == "pending"
    assert step(target) == "applied"
