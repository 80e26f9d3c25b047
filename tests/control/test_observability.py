"""What the real dispatch and workers say of themselves, as the console shows it."""

from prometheus_client.parser import text_string_to_metric_families

from reconcilers.providers.postgres import DATABASE_INSTANCE
from reconcilers.resource.keys import Key
from tests.support import eventually


def test_a_failing_sample_can_be_followed_from_the_console_to_the_log(stack):
    plane = eventually(lambda: (p := stack.get("controllers/"))["state"] == "running" and p)
    assert plane["dispatchers"][0]["process"].endswith(f":{stack.pid('dispatch')}")
    assert plane["workers"][0]["process"].endswith(f":{stack.pid('worker')}")

    def failures():
        for row in stack.get("managed/", kind="DatabaseInstance", health="failing")["results"]:
            passes = stack.get(f"resources/{row['id']}/passes/")["passes"]
            yield from (one for one in passes if "password authentication" in one["error"])

    failed = eventually(lambda: next(failures(), None))
    assert failed["result"] == "error"
    assert failed["run"] in stack.log("worker")


def test_the_managed_resources_are_counted(stack):
    def names():
        families = text_string_to_metric_families(stack.request("GET", "/metrics").data.decode())
        return {sample.name for family in families for sample in family.samples if sample.value}

    managed = ("exists", "ready", "synced", "first_time_to_readiness_seconds_count")
    wanted = {f"crossplane_managed_resource_{name}" for name in managed}
    eventually(lambda: wanted | {"controller_runtime_reconcile_total"} <= names())


def test_a_pass_keeps_no_value_that_its_objects_condition_masks(stack):
    """The error quotes a secret of the object, in words that no pattern could tell it by."""
    obj = {
        "apiVersion": DATABASE_INSTANCE.api_version,
        "kind": DATABASE_INSTANCE.name,
        "metadata": {"name": "quoted", "annotations": {"example.org/password": "correct-horse"}},
        "spec": {"providerRef": {"name": "correct-horse"}},
    }
    stack.cluster.client.create(DATABASE_INSTANCE.kind, obj)

    def errors():
        for row in stack.get("managed/", kind="DatabaseInstance", name="quoted")["results"]:
            passes = stack.get(f"resources/{row['id']}/passes/")["passes"]
            yield from (one["error"] for one in passes if one["error"])

    try:
        error = eventually(lambda: next(errors(), None))
    finally:
        stack.cluster.client.delete(DATABASE_INSTANCE.kind, Key("", "quoted"))
    assert ("correct-horse" in error, "[redacted]" in error) == (False, True)
    [logged, *_] = (line for line in stack.log("worker").splitlines() if "key=quoted" in line)
    assert ("correct-horse" in logged, "[redacted]" in logged) == (False, True)
