"""Claims and composites: their trees, their failures, and what comes of acting on them."""

from datetime import datetime

import pytest
from playwright.sync_api import expect

from conformance.cluster.console import named, soon
from conformance.cluster.platform import head, network_spec, network_template, template
from conformance.support.given_cluster import condition
from reconcilers.resource import meta
from xplane_admin.actions.reconcile import ECHO_WINDOW
from xplane_admin.testing.cluster import unique


def test_each_way_in_which_a_composition_breaks_has_its_own_cause(made, platform, console):
    def composing(*templates, **options):
        return platform.composition("XApp", *templates, name=unique("broken"), **options)

    not_a_number = {"type": "convert", "convert": {"toType": "int64"}}
    fatal = template("data", network_spec(), {"metadata.name": "spec.forProvider.size"})
    fatal["patches"][0]["transforms"] = [not_a_number]
    unserved = {"apiVersion": f"absent.{platform.group}/v1", "kind": "Widget"}
    compositions = {
        "no function": composing(network_template(), function="function-absent"),
        "fatal result": composing(fatal),
        "invalid child": composing(
            template("data", network_spec() | {"spec": {"deletionPolicy": "Keep"}})
        ),
        "unserved child": composing(template("widget", unserved)),
    }
    made.apply(*compositions.values())
    compositions["no composition"] = composing()
    apps = {case: platform.app("broken", composition=each) for case, each in compositions.items()}
    made.apply(*apps.values())
    expected = {
        "no function": ("function_missing", "Function function-absent does not exist"),
        "fatal result": ("composition_failed", "returned a fatal result"),
        "invalid child": ("child_not_applied", "data"),
        # Crossplane v1 fails before it lists the child among the composite's references.
        "unserved child": ("resource_missing", "its kind is not installed")
        if made.is_v2
        else ("child_not_applied", 'no matches for kind "Widget"'),
        "no composition": ("no_composition", "does not exist"),
    }

    def has_each_cause():
        found = {}
        for case, app in apps.items():
            cause, words = (
                console.row(app)["cause"] or {"code": "", "message": ""},
                expected[case][1],
            )
            found[case] = cause["code"], words if words in cause["message"] else cause["message"]
        assert found == expected, found
        hit = [named(problem["claims"]) for problem in console.all("problems/")]
        assert sorted(hit) == sorted(named([app]) for app in apps.values())

    soon(has_each_cause)


def test_a_reconcile_is_acknowledged_only_by_a_controller_that_says_so(made, platform, console):
    made.apply(app := platform.app("asked"))
    platform.ready(app)
    console.shows(platform.tree(app))

    action = console.finished(console.act("reconcile", app, tree=True), recovered=True)

    tree = platform.tree(app)
    assert named(action["targets"]) == named(tree)
    acknowledged = [t for t in action["targets"] if t["outcome"] == "acknowledged"]
    token = meta.annotations(tree[0])[meta.RECONCILE_REQUESTED]
    assert named(acknowledged) == named(
        each for each in tree if each["status"].get("lastHandledReconcileAt") == token
    )
    assert "Network" in dict(named(acknowledged))
    for target in action["targets"]:
        assert target["outcome"] in ("acknowledged", "activity_seen", "unconfirmed"), target
        assert "controller is running" not in target["detail"]
        assert target["recovery"] == "healthy"


def test_a_paused_composite_says_that_its_children_go_on(made, platform, cloud, console, tab):
    made.apply(app := platform.app("half"))
    platform.ready(app)
    console.shows(platform.tree(app))
    composite, id = platform.below(app, "XApp"), cloud.id_of(platform.below(app, "Network"))

    pause = console.act("pause", composite)

    made.until(composite, lambda xr: condition(xr, "Synced")["reason"] == "ReconcilePaused")
    cause = console.row(app, tree_health="paused", culprit=composite)["cause"]
    assert "2 resources below it still reconcile" in cause["message"]
    cloud.drift(id, size=9)

    def is_repaired():
        assert cloud.resources()[id]["size"] == 1

    soon(is_repaired)
    tab.goto(console.page_of(composite))
    expect(tab.locator("#pause-tree")).to_contain_text("whole tree")

    undo = console.finished(console.post(f"actions/{pause['id']}/undo/"), recovered=True)

    assert [(t["outcome"], t["recovery"]) for t in undo["targets"]] == [("applied", "recovered")]
    console.row(app, tree_health="healthy")


@pytest.mark.only_v2
def test_a_namespaced_composite_has_the_children_in_its_own_namespace(
    made, platform, cloud, console
):
    made.apply(site := platform.make("Site", "site", platform.shop))
    platform.ready(site)
    settings = platform.below(site, "ConfigMap")
    made.apply(head("v1", "ConfigMap", settings["metadata"]["name"], platform.billing))
    console.shows(tree := platform.tree(site))

    console.row(site, health="healthy", tree_health="healthy")

    graph = console.get(f"resources/{console.id(site)}/graph/")
    composed = {edge["target"] for edge in graph["edges"] if edge["type"] == "composes"}
    children = [node for node in graph["nodes"] if node["id"] in composed]
    assert named(children) == named(tree[1:])
    assert {child["namespace"] for child in children} == {platform.shop}
    [target] = console.act("reconcile", site)["targets"]
    has_echo = "lastHandledReconcileAt" in made.get(site)["status"]
    assert (target["outcome"] == "acknowledged") == has_echo
    sent, finished = (datetime.fromisoformat(target[at]) for at in ("sent_at", "finished_at"))
    assert has_echo or (finished - sent).total_seconds() < ECHO_WINDOW


@pytest.mark.only_v2
def test_a_cluster_composite_reports_the_failure_in_its_nested_one(made, platform, cloud, console):
    cloud.fail("*", "create", "QuotaExceeded: no more than 5 networks")
    made.apply(zone := platform.make("Zone", "zone", team=platform.billing))

    cause = console.row(zone, tree_health="failing", code="external_error")["cause"]

    data = console.row(platform.below(zone, "Network"), owner_namespace=platform.billing)
    assert cause["resource"] == data["id"]
    problem = console.problem_of(platform.below(zone, "Network"))
    assert (named(problem["claims"]), problem["namespaces"]) == (named([zone]), [platform.billing])

    cloud.clear()

    console.row(zone, health="healthy", tree_health="healthy")
