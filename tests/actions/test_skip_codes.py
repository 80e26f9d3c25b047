"""Undo rests on stored codes, and never on the wording of a target's detail."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.actions.gadgets import finish
from tests.api.factories import row
from xplane_admin.access.models import User
from xplane_admin.actions import overlapping_pauses, pause, services
from xplane_admin.actions.models import Action, ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest


def test_a_later_pause_holds_however_its_detail_is_worded(gadget):
    first = gadget.ask(Verb.PAUSE).action
    finish(first)
    finish(gadget.ask(Verb.PAUSE, user=User.objects.create_superuser("second")).action)
    ActionTarget.objects.update(detail="Reworded.")

    undo = gadget.start(ActionRequest(Verb.RESUME, undoes=first.id))

    assert (finish(undo), gadget.paused()) == ([("skipped", overlapping_pauses.HELD)], True)


@pytest.mark.django_db(transaction=True)
def test_a_hold_that_was_stored_as_a_sentence_outlives_the_upgrade(admin, actions_on):
    asked = ActionRequest(Verb.PAUSE, row("orders").id)
    first = services.start(admin, asked)
    later = services.start(User.objects.create_superuser("second"), asked)
    first.targets.update(outcome="applied", detail="Paused.")
    later.targets.update(outcome="skipped", detail="It was already paused.")
    Action.objects.update(state="done")

    MigrationExecutor(connection).migrate([("actions", "0001_initial")])
    upgrade = MigrationExecutor(connection)
    upgrade.migrate(upgrade.loader.graph.leaf_nodes())
    ActionTarget.objects.update(detail="Reworded.")

    plans = [
        services.plan(admin, ActionRequest(Verb.RESUME, undoes=one.id)) for one in (first, later)
    ]
    assert [[target.detail for target in plan.targets] for plan in plans] == [
        [overlapping_pauses.HELD],
        [pause.PAUSED_BEFORE],
    ]
