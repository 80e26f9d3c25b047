"""The rate, cancels and lost rights, against a real API server."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from tests.actions.gadgets import Gadget, finish, step, turn
from xplane_admin.access.models import Grant, User
from xplane_admin.actions import runner, services
from xplane_admin.actions.models import Action, ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import Resource


@pytest.fixture
def many(gadget):
    return [Gadget(gadget.kube, gadget.admin, owner_namespace=team) for team in "aabb"]


def pause(many, **options):
    """So slowly that only the test hands out turns, however busy the machine is."""
    asked = ActionRequest(Verb.PAUSE, resources=[one.row.id for one in many])
    return many[0].start(asked, rate=1, **options)


def pass_time(**span):
    gone = timedelta(**span)
    Action.objects.update(next_turn_at=F("next_turn_at") - gone)
    ActionTarget.objects.update(due_at=F("due_at") - gone, turn_at=F("turn_at") - gone)


@pytest.mark.django_db(transaction=True)
def test_the_rate_holds_across_workers_and_an_outage_earns_no_burst(many):
    def work(_):
        for _ in range(2):
            runner.advance(0)
        connection.close()

    def started():
        with ThreadPoolExecutor() as workers:
            list(workers.map(work, range(3)))
        return ActionTarget.objects.exclude(turn_at=None, attempts=0).count()

    pause(many)
    assert started() == 1
    ActionTarget.objects.filter(position=0).update(outcome="applied")  # or it might take the turn
    pass_time(hours=1)
    assert started() == 2


def test_writes_that_were_held_up_take_their_turns_again(many):
    pause(many)
    ActionTarget.objects.update(before={}, turn_at=F("due_at"))
    pass_time(hours=1)
    for _ in range(3):
        runner.advance(0)
    assert [one.paused() for one in many] == [True, False, False, False]


def test_a_cancel_skips_the_rest_and_keeps_what_was_done(many):
    action = pause(many)
    turn(), turn()
    services.cancel(many[0].admin, action)
    assert [outcome for outcome, _ in finish(action)] == ["applied"] + ["skipped"] * 3
    assert [one.paused() for one in many] == [True, False, False, False]
    records = Record.objects.filter(action_id=action.id, verb="pause").order_by("id")
    assert [record.detail for record in records] == ["Paused."] + ["Cancelled by admin."] * 3


@pytest.mark.parametrize("verb", [Verb.PAUSE, Verb.RECONCILE])
@pytest.mark.parametrize("arrived", [False, True])
def test_a_cancel_looks_whether_a_dead_workers_write_arrived(gadget, monkeypatch, verb, arrived):
    target = gadget.ask(verb)
    step(target)
    with monkeypatch.context() as dying:
        dying.setattr(runner, "save_result", lambda *_: None)
        if not arrived:
            dying.setattr(runner, "take_step", lambda *_: None)
        turn()
    services.cancel(gadget.admin, target.action)
    assert (step(target) == "skipped", target.sent_at is None) == (not arrived, not arrived)
    assert bool(gadget.paused() or gadget.token()) == arrived


@pytest.mark.parametrize(
    ("change", "paused"),
    [
        (lambda user: user.grants.filter(namespace="a").delete(), [True, False, True, True]),
        (lambda user: user.grants.update(role="viewer"), [True, False, False, False]),
        (
            lambda user: User.objects.filter(id=user.id).update(is_active=False),
            [True] + [False] * 3,
        ),
        (lambda user: user.delete(), [True, False, False, False]),
        (
            lambda _: Resource.objects.filter(owner_namespace="b").update(owner_namespace="c"),
            [True, True, False, False],
        ),
    ],
    ids=["revoked", "demoted", "disabled", "deleted", "changed hands"],
)
def test_rights_lost_in_mid_action_stop_the_rest(many, change, paused):
    user = User.objects.create_user("operator")
    for team in "ab":
        Grant.objects.create(user=user, role="operator", namespace=team)
    action = pause(many, user=user)
    step(action.targets.first()), step(action.targets.first())
    change(user)
    lost = ("skipped", "operator may no longer act on it.")
    assert finish(action) == [("applied", "Paused.") if one else lost for one in paused]
    assert [one.paused() for one in many] == paused


def test_a_resumed_object_recovers_once_the_mirror_has_caught_up(gadget):
    finish(gadget.ask(Verb.PAUSE).action)
    Resource.objects.update(tree_health="paused", resource_version="1")
    target = gadget.ask(Verb.RESUME)
    finish(target.action)
    Resource.objects.update(tree_health="healthy")
    step(target)
    assert target.recovery == "pending"
    Resource.objects.update(resource_version=target.seen_version)
    step(target)
    assert target.recovery == Record.objects.get(id=target.record_id).recovery == "recovered"
