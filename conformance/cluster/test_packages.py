"""Packages that cannot be installed or do not run, and managed kinds that are not activated."""

from contextlib import ExitStack, contextmanager

import pytest

from conformance.cluster.console import named, soon
from conformance.cluster.platform import EXTENSIONS, PACKAGES, head, network_template, template
from conformance.provider import crds
from conformance.support.given_cluster import condition, has
from xplane_admin.testing.cluster import unique

# Nothing listens on this port of Crossplane's own pod, so the pull fails without leaving the pod.
UNPULLABLE = "127.0.0.1:1/conformance/absent:v1.0.0"
ALPHA = f"{EXTENSIONS}/v1alpha1"


@contextmanager
def changed(cluster, obj, **spec):
    """Changes fields of an object that the cluster came with, and then restores them."""
    cluster.patch(obj, {"spec": spec})
    try:
        yield
    finally:
        cluster.patch(obj, {"spec": {name: obj["spec"][name] for name in spec}})


def test_an_image_that_cannot_be_pulled_is_one_problem(made, console):
    packages = [
        head(PACKAGES, kind, unique("absent")) | {"spec": {"package": UNPULLABLE}}
        for kind in ("Provider", "Function", "Configuration")
    ]
    made.apply(*packages)

    problem = console.problem_of(*packages)

    assert (problem["code"], problem["health"]) == ("package_unhealthy", "failing")
    assert "connection refused" in problem["message"]


def test_a_failed_upgrade_does_not_blame_what_the_old_revision_still_runs(made, platform, console):
    made.apply(resource := platform.nop("running"))
    platform.ready(resource)
    package = platform.nop_provider

    with changed(made, package, package=UNPULLABLE):
        assert console.problem_of(package)["code"] == "package_unhealthy"
        made.apply(later := platform.nop("later"))
        for each in (resource, later):
            console.row(each, health="healthy", tree_health="healthy")

    console.row(package, health="healthy")


def test_a_paused_provider_package_still_runs_and_can_be_resumed(made, platform, console):
    made.apply(resource := platform.nop("running"))
    package = platform.nop_provider

    pause = console.act("pause", package)
    try:
        made.until(package, lambda obj: condition(obj, "Synced").get("reason") == "ReconcilePaused")
        console.row(package, health="paused")
        console.row(resource, tree_health="healthy")
    finally:
        undo = console.finished(console.post(f"actions/{pause['id']}/undo/"), recovered=True)

    assert [(t["outcome"], t["recovery"]) for t in undo["targets"]] == [("applied", "recovered")]


def test_an_unmet_dependency_is_named(made, console, own_registry):
    dependency = own_registry.publish("Configuration", needed := unique("needed"))
    made.apply(
        package := own_registry.publish(
            "Configuration",
            unique("needy"),
            dependsOn=[{"configuration": own_registry.repository(needed), "version": ">=v2.0.0"}],
        )
    )

    def is_named():
        row = console.row(package, tree_health="failing", code="package_unhealthy")
        assert needed in row["cause"]["message"]
        assert any(">=v2.0.0" in problem["example"] for problem in console.all("problems/"))

    soon(is_named)
    assert made.find(dependency) is None
    made.delete(package)
    console.has_no_problem()


def test_a_provider_that_does_not_run_is_the_cause_for_its_resources(
    made, platform, console, own_registry
):
    crd = crds.network(group := f"packaged.{platform.group}", namespaced=False)
    made.apply(package := own_registry.publish("Provider", unique("stopped"), crd))
    resource = head(f"{group}/{crds.VERSION}", "Network", "unserved") | {
        "spec": {"forProvider": {}}
    }
    made.apply(resource)
    revision = head(PACKAGES, "ProviderRevision", made.get(package)["status"]["currentRevision"])

    console.row(resource, code="package_unhealthy", culprit=revision)

    preview = console.deletion_preview(package)
    deleted = named(member["resource"] for member in preview["members"] if member["deleted"])
    assert set(deleted) >= set(named([package, revision, resource]))
    assert console.confirm_deletion(package, preview).status < 300
    made.until_gone(package, revision, resource, crd)


def test_a_function_that_does_not_run_is_the_cause_for_its_composites(
    made, platform, console, own_registry
):
    made.apply(function := own_registry.publish("Function", name := unique("stopped")))
    live = made.until(function, lambda obj: obj.get("status", {}).get("currentRevision"))
    revision = head(PACKAGES, "FunctionRevision", live["status"]["currentRevision"])
    composition = platform.composition("XApp", network_template(), name=name, function=name)
    made.apply(composition, app := platform.app("waiting", composition=composition))

    console.row(app, tree_health="failing", code="package_unhealthy", culprit=revision)

    def hits_the_claim():
        assert named(console.problem_of(revision)["claims"]) == named([app])

    soon(hits_the_claim)


@pytest.mark.only_v2
def test_a_function_that_cannot_compose_makes_the_pipeline_invalid(
    made, platform, console, own_registry
):
    name = unique("operations")
    made.apply(function := own_registry.publish("Function", name, capabilities=["operation"]))
    made.until(function, has("Installed"))
    composition = platform.composition("XApp", network_template(), name=name, function=name)
    made.apply(composition, app := platform.app("waiting", composition=composition))

    def names_the_capability():
        cause = console.row(app, tree_health="failing", code="composition_invalid")["cause"]
        assert "missing required capabilities" in cause["message"]

    soon(names_the_capability)


@pytest.mark.only_v2
def test_an_inactive_definition_is_no_problem_until_something_needs_its_kind(
    made, platform, console
):
    crd = crds.network(group := f"later.{platform.group}", namespaced=False)
    definition = crd | {"apiVersion": ALPHA, "kind": "ManagedResourceDefinition"}
    base = {"apiVersion": f"{group}/{crds.VERSION}", "kind": "Network", "spec": {"forProvider": {}}}
    composition = platform.composition("XApp", template("data", base), name=unique("later"))
    policy = head(ALPHA, "ManagedResourceActivationPolicy", unique("later"))
    made.let_crossplane_manage(group)

    with ExitStack() as restore:
        for existing in made.items(ALPHA, policy["kind"]):
            restore.enter_context(changed(made, existing, activate=[f"*.{made.nop.group}"]))
        made.apply(definition)
        made.until(definition, lambda obj: condition(obj, "Established").get("status") == "False")
        console.shows([made.get(definition)])
        console.row(definition, health="none")
        console.has_no_problem()

        made.apply(composition, app := platform.app("early", composition=composition))

        def names_the_definition():
            cause = console.row(app, tree_health="failing")["cause"]
            assert "not activated" in cause["message"], cause

        soon(names_the_definition)

        made.adopt(policy)
        console.apply(policy | {"spec": {"activate": [crd["metadata"]["name"]]}})
        console.row(definition, health="healthy")
        console.row(policy, health="healthy")
        console.act("reconcile", app, tree=True)

        # The kind exists, and no provider serves it.
        console.row(app, code="no_status")
