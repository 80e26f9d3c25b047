"""Pause and undo with every role running as a real process."""

from tests.api.test_on_the_stack import bound_claim, outcomes
from tests.support import eventually


def test_a_tree_is_frozen_and_recovers_after_the_undo(stack):
    claim = f"resources/{bound_claim(stack)['id']}/"
    both = [("PostgreSQLInstance", "applied"), ("DatabaseInstance", "applied")]
    pause = stack.post(f"{claim}pause/", tree=True, reason="repair")
    assert outcomes(stack, pause) == both
    eventually(lambda: stack.get(claim)["health"] == "paused")
    undo = stack.post(f"actions/{pause['id']}/undo/")
    assert outcomes(stack, undo) == both[::-1]
    url = f"actions/{undo['id']}/"
    eventually(lambda: stack.get(url)["progress"]["recoveries"]["recovered"] == 2)
    assert stack.get(claim)["tree_health"] == "healthy"
