"""What an action stores of the cluster's own words."""

import json

import pytest

from reconcilers.kube.errors import ApiError
from tests.actions.gadgets import KIND, finish
from tests.support import eventually
from xplane_admin.actions.models import Verb
from xplane_admin.audit.models import Record


@pytest.fixture
def guarded(gadget, cluster, tmp_path):
    """A gadget whose updates a policy refuses, with a password in its message."""
    name = gadget.key.name
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    rule = {"apiGroups": [KIND.group], "apiVersions": ["*"], "resources": [KIND.plural]}
    rule |= {"operations": ["UPDATE"], "resourceNames": [name]}
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false", "message": "frozen: postgres://app:hunter2@db"}],
    }
    binding = {"policyName": name, "validationActions": ["Deny"]}
    items = [
        {**head, "kind": "ValidatingAdmissionPolicy", "spec": policy},
        {**head, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    ]
    file = tmp_path / "policy.json"
    file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    cluster.kubectl("create", "-f", str(file))

    def is_enforced():
        try:
            gadget.annotate("example.org/probe", "yes")
        except ApiError:
            return True
        return False

    eventually(is_enforced)
    yield gadget
    cluster.kubectl("delete", "-f", str(file))


def test_a_secret_in_a_refusal_is_stored_masked(guarded):
    action = guarded.ask(Verb.PAUSE).action

    [(outcome, detail)] = finish(action)

    assert (outcome, "frozen" in detail) == ("failed", True)
    assert "hunter2" not in detail + Record.objects.get(action_id=action.id).detail
