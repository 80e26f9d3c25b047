"""The tolerated differences are the documented ones, and a difference that is not listed fails."""

from pathlib import Path

import pytest

from conformance.composition import cases, comparing, differences, recordings
from conformance.composition.driver import Outcome
from conformance.composition.engine import OURS

PAGE = Path(__file__).parents[2] / "docs/control-plane/composition.md"


def test_the_table_has_a_row_for_each_tolerated_difference():
    table = PAGE.read_text().partition("### Compatibility")[2]
    rows = [line.split(" | ") for line in table.splitlines() if line.startswith("| ")]
    support = {feature.removeprefix("| "): supported for feature, supported, _ in rows}
    tolerated = {difference.row for difference in differences.ALL}

    assert tolerated <= support.keys()
    assert {feature for feature, word in support.items() if word == "Differs"} <= tolerated


def test_each_recording_has_its_case():
    wanted = {recordings.path(it.name, major) for it in cases.load() for major in it.majors}

    assert set(recordings.FOLDER.rglob("*.yaml")) == wanted


@pytest.mark.parametrize(
    ("field", "value"),
    [("finalizers", {}), ("deleting", True), ("spec", {"size": 2.0}), ("status", {"id": "x"})],
)
def test_a_changed_field_is_a_problem(field, value):
    recording, changed = (recordings.load("claim", "v2") for _ in range(2))
    assert not comparing.problems(OURS, recording, Outcome(changed.steps))

    changed.steps["created"]["XApp claim-<xr>"][field] = value

    assert field in comparing.problems(OURS, recording, Outcome(changed.steps))[0]
