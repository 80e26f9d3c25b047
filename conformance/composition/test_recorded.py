"""Our controllers do what Crossplane did in each recorded case. No Crossplane runs."""

import pytest

from conformance.composition import cases, comparing, differences, driver, recordings

CASES = cases.load()


def recordings_of(case):
    return [recordings.load(case.name, major) for major in case.majors]


@pytest.fixture(scope="module")
def outcomes(request, ours):
    with driver.playing(ours, cases.selected(request), recordings_of) as futures:
        yield futures


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_our_controllers_do_what_crossplane_did(ours, outcomes, case):
    outcome = outcomes[case.name].result()

    found = [p for it in recordings_of(case) for p in comparing.problems(ours.name, it, outcome)]

    assert not found, "\n".join(found)


def test_each_tolerated_difference_occurs(outcomes):
    seen = {
        difference
        for case in CASES
        for recording in recordings_of(case)
        for step, snapshot in outcomes[case.name].result().steps.items()
        for mismatch in comparing.mismatches(recording, step, snapshot)
        for difference in differences.explaining(mismatch)
    }

    assert not [(it.row, it.path) for it in differences.ALL if it not in seen]
