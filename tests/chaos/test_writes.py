"""A seeded slice of `make chaos ARGS=writes`, on a sandbox of its own."""

import re

import pytest

from benchmarks.chaos.writes import stage, trials
from benchmarks.chaos.writes.faults import Fault
from benchmarks.chaos.writes.guards import GUARDS
from benchmarks.chaos.writes.scenarios import SCENARIOS

pytestmark = pytest.mark.launches


@pytest.fixture(scope="module")
def plane():
    with stage.plane() as plane:
        yield plane


def test_a_fault_at_a_write_changes_nothing_in_the_end(plane):
    baselines = [trials.undisturbed(plane, SCENARIOS[name]) for name in ("classic", "composed")]

    tally = trials.disturb(plane, baselines, choose=trials.some(2, seed=1))

    assert tally.failures == []
    assert tally.tried.keys() == {"classic claim", "managed", "composite", "composite's claim"}
    assert tally.tried.total() == 28


def test_a_database_whose_create_is_interrupted_is_still_marked_and_reported_as_created(plane):
    baseline = trials.undisturbed(plane, SCENARIOS["database"])

    def creating(writes):
        return [write for write in writes if write.what.startswith("CREATE DATABASE")]

    tally = trials.disturb(plane, [baseline], [Fault.AFTER, Fault.LOST], creating)

    assert (tally.failures, tally.tried.total()) == ([], 2)


@pytest.mark.parametrize(
    ("guard", "finding"),
    [
        ("a resource's derived name", "'DatabaseInstance'.*'DatabaseInstance'"),
        ("the transaction that marks a role", "never settles.*was not made for this resource"),
        ("children's names known in advance", "'Role'.*'Role'"),
    ],
)
def test_the_check_fails_without_a_guard(plane, guard, finding):
    [failure] = GUARDS[guard].missed(plane)
    assert re.search(finding, failure), failure
