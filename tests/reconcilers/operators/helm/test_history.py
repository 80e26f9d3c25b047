import base64
import gzip
import json

import pytest

from reconcilers.operators.helm.history import History, Revision


def revision(number, record):
    status, _, description = record.partition(": ")
    packed = gzip.compress(json.dumps({"info": {"description": description}}).encode())
    labels = {"version": str(number), "status": status}
    data = {"release": base64.b64encode(base64.b64encode(packed))}
    return Revision({"metadata": {"labels": labels}, "data": data})


@pytest.mark.parametrize(
    ("records", "good"),
    [
        (["superseded", "deployed", "superseded", "failed"], 2),
        (["superseded", "superseded", "failed: Interrupted"], 2),
        (["superseded", 'superseded: Upgrade "a" failed: no', "failed"], 1),
        (["superseded", "superseded: Interrupted", "failed"], 1),
        (["superseded", "uninstalled"], None),
        (["superseded", "superseded: superseded by new release", "failed"], None),
    ],
)
def test_the_revision_to_go_back_to_is_one_that_worked_and_was_not_uninstalled(records, good):
    history = History(None, None, [revision(*each) for each in enumerate(records, 1)])
    assert (history.good and history.good.number) == good
