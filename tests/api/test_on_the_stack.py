"""REST and actions with every role running as a real process."""

import json
import os
import signal
import subprocess
import sys

import jsonschema
import redis
from playwright.sync_api import expect

from reconcilers.resource import meta
from tests.api.openapi import strict
from tests.api.samples import bound_claim, outcomes
from tests.support import eventually


def test_a_claim_and_its_database_acknowledge_every_click(stack):
    url = f"resources/{bound_claim(stack)['id']}/reconcile/"
    bare = stack.request("POST", url)
    trees = [stack.post(url, tree=True, reason="checking") for _ in range(2)]
    both = [("PostgreSQLInstance", "acknowledged"), ("DatabaseInstance", "acknowledged")]
    assert bare.status == 202
    assert [outcomes(stack, action) for action in (bare.json(), *trees)] == [both[:1], both, both]


def test_a_failing_resource_acknowledges_too(stack):
    wanted = {"kind": "DatabaseInstance", "health": "failing"}
    failing = eventually(lambda: stack.get("managed/", **wanted)["results"])[0]
    action = stack.post(f"resources/{failing['id']}/reconcile/")
    assert outcomes(stack, action) == [("DatabaseInstance", "acknowledged")]


def test_real_rows_and_graphs_fit_the_schema(stack):
    components = stack.get("schema/", format="json")["components"]
    graph = f"resources/{bound_claim(stack)['id']}/graph/"
    for path, name in {"resources/": "PaginatedResourceList", graph: "Graph"}.items():
        schema = {"$ref": f"#/components/schemas/{name}", "components": components}
        jsonschema.validate(stack.get(path), strict(schema))


def test_a_chunked_body_is_refused_rather_than_read_as_empty(stack):
    url = f"resources/{bound_claim(stack)['id']}/reconcile/"
    before = stack.get("actions/")["count"]
    assert stack.request("POST", url, body=iter([b'{"dry_run": true}'])).status == 411
    assert stack.get("actions/")["count"] == before


def test_the_docs_page_can_act_under_the_content_security_policy(stack, page):
    stack.sign_in(page)
    complaints = []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.goto(f"{stack.url}/api/v1/docs/")
    page.get_by_text("/api/v1/resources/{id}/reconcile/").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("id", exact=True).fill(bound_claim(stack)["id"])
    page.get_by_role("button", name="Execute").click()
    status = page.locator(".live-responses-table .response .response-col_status")
    expect(status).to_have_text("202", timeout=20_000)
    assert complaints == []


def test_a_worker_starts_and_reconciles_while_postgresql_is_down(stack):
    claim = bound_claim(stack)
    about = ["-n", claim["namespace"], claim["kind"], claim["name"]]
    environment = stack.environment("worker") | {"DATABASE_URL": "postgres://%2Fnonexistent/x"}
    command = [sys.executable, "-m", "xplane_admin", "worker"]
    kubectl, echo = stack.cluster.kubectl, "-o=jsonpath={.status.lastHandledReconcileAt}"
    with stack.stopped("worker"), subprocess.Popen(command, env=environment) as worker:
        try:
            kubectl("annotate", *about, "--overwrite", f"{meta.RECONCILE_REQUESTED}=alone")
            eventually(lambda: kubectl("get", *about, echo) == "alone", 60, interval=0.3)
        finally:
            worker.terminate()


def test_an_action_finishes_after_a_killed_worker_and_a_wiped_redis(stack):
    claim = bound_claim(stack)
    about = ["-n", claim["namespace"], claim["kind"], claim["name"]]
    kubectl = stack.cluster.kubectl
    # The test answers in the controller's place, so the action is waiting when its worker dies.
    with stack.stopped("dispatch"):
        action = stack.post(f"resources/{claim['id']}/reconcile/")
        eventually(lambda: stack.get(f"actions/{action['id']}/")["targets"][0]["sent_at"])
        os.kill(stack.pid("worker"), signal.SIGKILL)
        with redis.Redis.from_url(stack.environment("web")["REDIS_URL"]) as broker:
            broker.flushdb()
        live = json.loads(kubectl("get", *about, "-o=json"))
        token = meta.annotations(live)[meta.RECONCILE_REQUESTED]
        echo = json.dumps({"status": {"lastHandledReconcileAt": token}})
        kubectl("patch", *about, "--subresource=status", "--type=merge", "-p", echo)
    assert outcomes(stack, action, timeout=60) == [("PostgreSQLInstance", "acknowledged")]
