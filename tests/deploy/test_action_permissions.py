import pytest

from reconcilers.resource.rbac import Rule
from xplane_admin.deploy import needs


@pytest.mark.parametrize(("group", "lists"), [("ops.crossplane.io", True), ("example.org", False)])
def test_a_worker_that_may_resume_cron_operations_may_find_their_operations(group, lists):
    rules = list(needs.actions([Rule(group, ["*"], ())]))

    assert (Rule("ops.crossplane.io", ["operations"], ["list"]) in rules) == lists
