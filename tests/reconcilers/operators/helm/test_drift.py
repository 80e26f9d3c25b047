import pytest

from reconcilers.operators.helm.drift import repaired

A, B = {"name": "A", "value": "1"}, {"name": "B", "value": "2"}


@pytest.mark.parametrize(
    ("live", "wanted"),
    [
        (
            {"limits": {"cpu": "500m", "memory": "1Gi"}},
            {"limits": {"cpu": 0.5, "memory": "1024Mi"}},
        ),
        ({"ports": [{"port": 80, "nodePort": 30001}]}, {"ports": [{"port": 80, "nodePort": None}]}),
        ({}, {"hostNetwork": False, "args": [], "affinity": {}, "subPath": "", "a": {"b": None}}),
        ({"caBundle": "injected"}, {"caBundle": ""}),
        ({"env": [B, A]}, {"env": [A]}),
        ({"env": [A, A | {"value": "2"}]}, {"env": [A, A | {"value": "2"}]}),
    ],
)
def test_what_the_cluster_adds_or_rewrites_is_no_drift(live, wanted):
    assert repaired(live, wanted) == live


@pytest.mark.parametrize(
    ("live", "wanted"),
    [
        ({"data": {"version": "1.0"}}, {"data": {"version": "1"}}),
        ({"data": {}}, {"data": {"empty": ""}}),
        ({"limits": {"memory": "1G"}}, {"limits": {"memory": "1Gi"}}),
        ({}, {"allowPrivilegeEscalation": False}),
        ({"subjects": [A, B]}, {"subjects": [A]}),
        ({"ingress": [{}]}, {"ingress": []}),
        ({"env": [B]}, {"env": [A, B]}),
        ({"env": [{"name": "A", "valueFrom": {}}]}, {"env": [A]}),
        ({"volumes": [{"name": "a", "nfs": {}}]}, {"volumes": [{"name": "a", "emptyDir": {}}]}),
    ],
)
def test_a_changed_field_is_put_back(live, wanted):
    assert repaired(live, wanted) == wanted
