from reconcilers import Resource
from reconcilers.resource.conditions import AVAILABLE
from tests.reconcilers.composition.functions.builders import run, shop, step, templates, thing

NO_CHECK = {"readinessChecks": [{"type": "None"}]}
NEEDS_CITY = {"fromFieldPath": "spec.city", "toFieldPath": "data.city"} | {
    "policy": {"fromFieldPath": "Required"}
}
STEPS = (
    step(
        "function-patch-and-transform",
        input=templates(
            {"name": "door", "base": thing(), **NO_CHECK},
            {"name": "sign", "base": thing(), "patches": [NEEDS_CITY], **NO_CHECK},
        ),
    ),
    step("function-auto-ready"),
)


def existing(*names):
    return {name: Resource(thing(name=name)) for name in names}


def test_a_composite_is_not_ready_while_a_composed_resource_waits_for_its_required_source():
    waiting = run(*STEPS, observed=existing("door"))
    assert (waiting.resources.keys(), waiting.unrendered) == ({"door"}, {})
    ready = waiting.readiness()
    assert (ready.status, ready.message) == (False, "Unready resources: sign")

    given = run(*STEPS, composite=shop({"city": "Oslo"}), observed=existing("door", "sign"))
    assert given.readiness() == AVAILABLE


def test_a_composed_resource_that_exists_already_does_without_its_required_source():
    assert run(*STEPS, observed=existing("door", "sign")).readiness() == AVAILABLE
