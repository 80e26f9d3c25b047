"""The given cluster's Crossplane does what the recordings say. `--record` rewrites them."""

import pytest

from conformance.composition import cases, comparing, driver, recordings
from conformance.composition.recordings import Recording
from conformance.support import given_cluster


def pytest_generate_tests(metafunc):
    playable = []
    if metafunc.config.getoption("cluster"):
        with given_cluster.connect(metafunc.config) as cluster:
            major = "v2" if cluster.is_v2 else "v1"
        playable = [case for case in cases.load() if major in case.majors]
    metafunc.parametrize("case", playable, ids=[case.name for case in playable])


@pytest.fixture(scope="module")
def version(pytestconfig, crossplane):
    """The version to record the cases as, or None to check them."""
    given = pytestconfig.getoption("record")
    if given and not given.startswith(f"{crossplane.name}."):
        raise pytest.UsageError(f"--record is {given}, and the cluster runs {crossplane.name}")
    return given


@pytest.fixture(scope="module")
def outcomes(request, crossplane):
    with driver.playing(crossplane, cases.selected(request)) as futures:
        yield futures


def test_crossplane_does_what_is_recorded(crossplane, version, outcomes, case):
    outcome = outcomes[case.name].result()
    if version:
        recordings.save(Recording(case.name, crossplane.name, outcome.steps), version)

    found = comparing.problems(
        crossplane.name, recordings.load(case.name, crossplane.name), outcome
    )

    assert not found, "\n".join(found)
