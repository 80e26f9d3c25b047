import sys

import pytest

from reconcilers.providers.kubernetes import cel, readiness
from reconcilers.providers.kubernetes.types import Readiness

READY = {"type": "Ready", "status": "True"}
STUCK = {"type": "Synced", "status": "False", "message": "no quota"}


@pytest.mark.parametrize(
    ("policy", "conditions", "message"),
    [
        ("SuccessfulCreate", [STUCK], ""),
        ("DeriveFromObject", [READY, STUCK], ""),
        ("DeriveFromObject", [READY | {"status": "Unknown"}], "Ready is Unknown"),
        ("DeriveFromObject", [STUCK], "The object has no Ready condition"),
        ("AllTrue", [READY], ""),
        ("AllTrue", [READY, STUCK], "Synced is False: no quota"),
        ("AllTrue", "not a list", "The object has no conditions"),
    ],
)
def test_policies(policy, conditions, message):
    live = {"status": {"conditions": conditions}}
    assert readiness.why_not_ready(Readiness(policy=policy), live, redact=False) == message


def test_queries():
    live = {"status": {"conditions": [READY]}}
    assert cel.evaluate("object.status.conditions.all(c, c.status == 'True')", live) is True
    assert "replicas" in cel.evaluate("object.status.replicas > 0", live)
    assert cel.evaluate("1", live) == "it gives int, not true or false"
    with pytest.raises(cel.QueryError, match="celQuery is not valid: 1:9: Syntax error"):
        cel.evaluate("object +", live)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
def test_a_query_that_needs_too_much_memory_fails_alone():
    query = "['x']" + ".map(a, a + a + a + a)" * 15 + "[0].matches('y')"
    assert cel.evaluate(query, {}) == "it needs more than 5 s or 256 MiB"
