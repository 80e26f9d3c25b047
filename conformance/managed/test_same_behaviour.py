"""Our managed reconciler does what crossplane-runtime's does, except as the docs list."""

import functools
import os
from pathlib import Path

import pytest

from conformance.managed import allowances, generated, pair, scenarios
from conformance.managed import sides as both

DOCS = Path(__file__).parents[2] / "docs" / "reference" / "differences.md"
SEEDS = range(int(os.environ.get("XPLANE_FUZZ_EXAMPLES", 20)))
TOLERATED = {*allowances.ALLOWANCES, *allowances.DIVERGENCES}


@pytest.fixture(scope="module")
def sides(cluster):
    with both.running(cluster.client, cluster.kubeconfig) as running:
        yield running


@pytest.fixture(scope="module")
def play(sides):
    """Plays a case and returns its pair. A case that has passed is not played again."""
    return functools.cache(lambda case: pair.play(sides, case.steps, case.scope, case.naming))


@pytest.mark.parametrize("case", scenarios.FIXED, ids=lambda case: case.name)
def test_a_fixed_scenario(play, case):
    assert play(case).reconciles


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_scenario(play, seed):
    assert play(generated.case(seed)).reconciles


def test_the_docs_list_exactly_what_is_tolerated():
    rows = [line for line in DOCS.read_text().splitlines() if line.startswith("| ")]
    assert sorted(row.split(" | ")[0][2:] for row in rows[1:]) == sorted(TOLERATED)


def test_everything_that_is_tolerated_happens(play):
    assert set().union(*(play(case).allowances_used for case in scenarios.FIXED)) == TOLERATED


def test_the_fixed_scenarios_reach_every_outcome(play):
    """Two sides that both failed at their first step would also agree."""
    done = [each.go for case in scenarios.FIXED for each in play(case).reconciles]
    said = set().union(*(allowances.phrases(fields.get("Synced.message")) for fields in done))
    events = {name[6:] for fields in done for name in fields if name.startswith("event ")}
    verbs = ("Observe", "Create", "Update", "Delete")
    assert said == set(allowances.PHRASES)
    assert events >= {
        *(f"Cannot{verb}ExternalResource" for verb in verbs),
        *(f"{what}ExternalResource" for what in ("Created", "Updated", "Deleted", "Pending")),
        "CannotConnectToProvider",
        "CannotDisconnectFromProvider",
        "CannotInitializeManagedResource",
        "CannotPublishConnectionDetails",
        "CannotResolveResourceReferences",
        "CannotUseInvalidManagementPolicy",
        "ReconcileRequestHandled",
        "ReconciliationPaused",
        "UsageAccounting",
    }
    assert {fields["result"] for fields in done} == {"done", "poll", "retry", "killed"}


def test_a_twin_that_behaves_differently_is_caught(sides):
    def steps(p):
        p.namings[1] = "assigned"
        scenarios.life(p)

    with pytest.raises(pair.MismatchError, match="calls\n"):
        pair.play(sides, steps, "cluster", "name")
