"""An undo leaves alone what a later pause relies on."""

from reconcilers.resource import meta
from tests.actions.gadgets import Gadget, finish, step
from xplane_admin.access.models import Grant, User
from xplane_admin.actions import services
from xplane_admin.actions.models import Verb
from xplane_admin.actions.requests import ActionRequest


def pause(*gadgets, **options):
    action = gadgets[0].start(
        ActionRequest(Verb.PAUSE, resources=[g.row.id for g in gadgets]), **options
    )
    finish(action)
    return action


def undo(gadget, action, **options):
    return gadget.start(ActionRequest(Verb.RESUME, undoes=action.id), **options)


def test_another_list_from_the_same_user_is_no_repeat(gadget):
    other = Gadget(gadget.kube, gadget.admin)
    first = pause(gadget, other)
    pause(other, gadget)
    pause(other)
    finish(undo(gadget, first))
    assert (gadget.paused(), other.paused()) == (False, True)


def test_a_pause_that_comes_while_the_undo_is_running_holds(gadget):
    target = undo(gadget, pause(gadget)).targets.get()
    step(target)
    gadget.row.object = {"metadata": {"annotations": {meta.PAUSED: "true"}}}
    gadget.row.save()
    second, asked = (
        User.objects.create_superuser("second"),
        ActionRequest(Verb.PAUSE, gadget.row.id),
    )
    services.start(second, asked, expect=services.plan(second, asked).digest)
    assert (step(target), gadget.paused()) == ("skipped", True)


def test_a_hold_ends_only_for_the_targets_that_were_undone(gadget):
    a, b = (Gadget(gadget.kube, gadget.admin, owner_namespace=team) for team in "ab")
    team = User.objects.create_user("team")
    Grant.objects.create(user=team, role="operator", namespace="a")
    first = pause(a, b)
    later = pause(a, b, user=User.objects.create_superuser("second"))
    finish(undo(a, later, user=team))
    assert a.paused()
    finish(undo(a, first))
    assert (a.paused(), b.paused()) == (False, True)
