"""A seeded slice of `make chaos ARGS=writes`, on a sandbox of its own."""

import re

import pytest

from benchmarks.chaos.writes import harness, trials
from benchmarks.chaos.writes.faults import Fault
from benchmarks.chaos.writes.guards import GUARDS
from benchmarks.chaos.writes.scenarios import SCENARIOS

pytestmark = pytest.mark.launches


@pytest.fixture(scope="module")
def plane():
    with harness.control_plane() as plane:
        yield plane


def test_a_fault_at_a_write_changes_nothing_in_the_end(plane):
    baselines = [trials.run_baseline(plane, SCENARIOS[name]) for name in ("classic", "composed")]

    results = trials.run_with_faults(plane, baselines, choose=trials.sample(2, seed=1))

    assert results.failures == []
    assert results.tried.keys() == {"classic claim", "managed", "composite", "composite's claim"}
    assert results.tried.total() == 28


def test_a_database_whose_create_is_interrupted_is_still_marked_and_reported_as_created(plane):
    baseline = trials.run_baseline(plane, SCENARIOS["database"])

    def creating(writes):
        return [write for write in writes if write.what.startswith("CREATE DATABASE")]

    results = trials.run_with_faults(plane, [baseline], [Fault.AFTER, Fault.LOST], creating)

    assert (results.failures, results.tried.total()) == ([], 2)


@pytest.mark.parametrize(
    ("guard", "finding"),
    [
        ("a resource's derived name", "'DatabaseInstance'.*'DatabaseInstance'"),
        ("the transaction that marks a role", "never settles.*was not made for this resource"),
        ("composed resources' names known in advance", "'Role'.*'Role'"),
    ],
)
def test_the_check_fails_without_a_guard(plane, guard, finding):
    [failure] = GUARDS[guard].failures_without(plane)
    assert re.search(finding, failure), failure
