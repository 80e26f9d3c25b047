import pytest

from reconcilers.resource.rbac import Rule
from xplane_admin.deploy import needs


@pytest.mark.parametrize(("group", "lists"), [("ops.crossplane.io", True), ("example.org", False)])
def test_a_worker_that_may_resume_cron_operations_may_find_their_operations(group, lists):
    rules = list(needs.actions([Rule(group, ["*"], ())]))

    assert (Rule("ops.crossplane.io", ["operations"], ["list"]) in rules) == lists


def test_a_web_role_that_may_delete_may_list_every_kind_of_usage():
    rules = needs.changes([Rule("example.org", ["*"], ())])

    listed = {f"{rule.resources[0]}.{rule.group}" for rule in rules if "list" in rule.verbs}

    assert listed == {
        "usages.apiextensions.crossplane.io",
        "usages.protection.crossplane.io",
        "clusterusages.protection.crossplane.io",
    }
