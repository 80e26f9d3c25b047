"""What the chart renders, with no cluster. test_chart_installed.py installs and runs it."""

import re
from importlib import metadata

import pytest
import yaml

from tests.deploy import helm
from tests.tooling.projects import manifests
from xplane_admin.deploy import chart

pytestmark = pytest.mark.slow  # the first run downloads helm


def of_kind(objects, kind):
    return {obj["metadata"]["name"]: obj for obj in objects if obj["kind"] == kind}


def pods(objects):
    templates = (obj["spec"]["template"] for obj in objects if obj["kind"] in ("Deployment", "Job"))
    return {one["spec"]["containers"][0]["name"]: one["spec"] for one in templates}


def variables(pod):
    return {e["name"]: e.get("valueFrom", e.get("value")) for e in pod["containers"][0]["env"]}


def access(objects):
    """Every account, binding and single permission, however the rules are grouped."""
    found = set()
    for obj in objects:
        if obj["kind"] == "ServiceAccount" or "Role" in obj["kind"]:
            which = obj["kind"], obj["metadata"].get("namespace"), obj["metadata"]["name"]
            rest = [obj.get(key) for key in ("roleRef", "subjects", "aggregationRule")]
            found.add((*which, yaml.safe_dump(rest)))
            found |= {
                (*which, *rule["apiGroups"], *rule["resources"], verb, name)
                for rule in obj.get("rules", [])
                for verb in rule["verbs"]
                for name in rule.get("resourceNames", [None])
            }
    return found


def test_the_generated_files_are_up_to_date():
    found = {file.name: file.read_text() for file in (helm.CHART / "generated").iterdir()}
    assert found == chart.files(), "run `make chart`"


def test_the_chart_has_the_products_version_and_controllers():
    product = metadata.distribution("xplane-admin")
    assert yaml.safe_load((helm.CHART / "Chart.yaml").read_text())["appVersion"] == product.version
    offered = yaml.safe_load((helm.CHART / "generated/rbac.yaml").read_text())["crds"]
    installed = product.entry_points.select(group="xplane_admin.controllers").names
    assert set(offered) == installed - {"watches"}  # whose kinds and image are a project's


def test_helm_finds_nothing_to_warn_of():
    assert "0 chart(s) failed" in helm.run("lint", "--strict", helm.CHART, values={})


EVERY_OPTION = {
    "controllers": ["sql", "postgres", "kubernetes", "composition"],
    "actions": True,
    "groups": ["rds.aws.upbound.io", "ops.crossplane.io", "pkg.crossplane.io"],
    "read": ["deployments.apps", "nodes", "secrets", "ingresses.networking.k8s.io"],
    "crossplane": {"namespace": "crossplane", "logs": True},
    "notifications": {"existingSecret": "channels"},
}


@pytest.mark.parametrize(
    "values",
    [
        {},
        EVERY_OPTION,
        EVERY_OPTION | {"namespaces": ["b", "a", helm.HOME]},
        {
            "controllers": ["composition", "sql"],
            "namespaces": ["a"],
            "groups": ["ops.crossplane.io"],
        },
        {"controllers": ["postgres"], "actions": True, "crossplane": {"namespace": "crossplane"}},
    ],
)
def test_the_chart_and_manifests_give_the_same_rbac_and_containers(values):
    crossplane = values.get("crossplane", {})
    options = {
        "controllers": [",".join(values.get("controllers", ["none"]))],
        "group": values.get("groups", []),
        "read": values.get("read", []),
        "watch": values.get("namespaces", []),
        "crossplane-namespace": [crossplane["namespace"]] if crossplane else [],
        "notifications": values.get("notifications", {}).values(),
    }
    flags = [f"--{option}={value}" for option, some in options.items() for value in some]
    flags += ["--allow-actions"] * ("actions" in values) + ["--allow-logs"] * ("logs" in crossplane)
    printed = manifests(f"--namespace={helm.HOME}", "--image=example:1", *flags)
    rendered = helm.template("--no-hooks", **values)

    assert access(rendered) == access(printed)
    ours, theirs = pods(rendered), pods(printed)
    del theirs["web"]["initContainers"]  # the chart migrates in a Job
    for pod in (*ours.values(), *theirs.values()):
        pod["containers"][0]["env"] = variables(pod)
        pod["containers"][0].pop("imagePullPolicy", None)
    for name in ("POD_IP", "XPLANE_ALLOWED_HOSTS"):
        del ours["web"]["containers"][0]["env"][name]
    assert ours == theirs


def test_each_credential_reaches_only_the_pods_that_need_it():
    found = pods(
        helm.template(
            controllers=["sql"],
            access={"existingConfigMap": "teams"},
            secretKey={"existingSecret": "signing"},
            signOn={
                "issuer": "https://id.example.org",
                "clientId": "console",
                "clientSecret": {"existingSecret": "client"},
            },
            notifications={"existingSecret": "channels", "variablesSecret": "addresses"},
            clusters={"secrets": [{"name": "fleet"}]},
        )
    )
    expected = {
        "DATABASE_URL": {"web", "mirror", "worker", "migrate", "access"},
        "REDIS_URL": {"web", "mirror", "worker", "dispatch"},
        "signing": {"web"},
        "client": {"web"},
        "channels": {"web", "worker"},
        "addresses": {"web", "worker"},
        "fleet": {"web", "mirror", "worker"},
    }
    holders = {
        word: {n for n, pod in found.items() if repr(word) in repr(pod)} for word in expected
    }
    assert holders == expected


def test_a_console_for_other_clusters_alone_has_no_permission_in_its_own():
    objects = helm.template(actions=True, clusters={"local": False, "secrets": [{"name": "fleet"}]})
    assert [obj for obj in objects if "Role" in obj["kind"]] == []
    assert "XPLANE_CONTEXTS" not in variables(pods(objects)["mirror"])


def test_a_plug_in_gets_its_crds_and_its_rules():
    rule = {"apiGroups": ["example.org"], "resources": ["notes"], "verbs": ["get"]}
    objects = helm.template(
        plugins=[{"name": "notes", "crds": ["notes.example.org"]}], worker={"rules": [rule]}
    )
    roles = of_kind(objects, "ClusterRole")
    assert roles["xplane:xplane-admin-worker"]["rules"] == [rule]
    assert roles["xplane:xplane-admin-install"]["rules"][1]["resourceNames"] == [
        "notes.example.org"
    ]
    assert variables(pods(objects)["install"])["XPLANE_CONTROLLERS"] == "notes"


def test_a_roles_own_pod_settings_add_to_those_of_every_pod():
    objects = helm.template(
        commonLabels={"app.kubernetes.io/name": "other", "team": "platform"},
        settings={"XPLANE_METRICS_SERIES": 1_000_000, "XPLANE_PASSWORD_SIGN_IN": False},
        pods={
            "env": [{"name": "A", "value": "all"}, {"name": "XPLANE_LOG_FORMAT", "value": "text"}],
            "serviceAccountAnnotations": {"role": "reader"},
            "topologySpreadConstraints": [{"topologyKey": "zone"}],
        },
        worker={
            "replicas": 3,
            "env": [{"name": "A", "value": "own"}],
            "serviceAccountAnnotations": {"role": "writer"},
            "resources": {"limits": {"memory": "4Gi"}},
        },
    )
    worker = pods(objects)["worker"]
    names = [entry["name"] for entry in worker["containers"][0]["env"]]
    assert len(names) == len(set(names))
    expected = {"A": "own", "XPLANE_LOG_FORMAT": "text", "XPLANE_METRICS_SERIES": "1000000"}
    assert (expected | {"XPLANE_PASSWORD_SIGN_IN": "false"}).items() <= variables(worker).items()
    assert variables(pods(objects)["migrate"])["A"] == "all"
    assert worker["containers"][0]["resources"] == {"limits": {"memory": "4Gi"}}
    accounts = of_kind(objects, "ServiceAccount").values()
    roles = sorted(account["metadata"]["annotations"]["role"] for account in accounts)
    assert roles == ["reader"] * 4 + ["writer"]
    spec = of_kind(objects, "Deployment")["xplane-admin-worker"]["spec"]
    assert worker["topologySpreadConstraints"][0]["labelSelector"] == spec["selector"]
    labels = spec["selector"]["matchLabels"] | {"team": "platform"}
    assert labels.items() <= spec["template"]["metadata"]["labels"].items()
    budgets = of_kind(objects, "PodDisruptionBudget")
    assert set(budgets) == {"xplane-admin-web", "xplane-admin-worker"}
    assert budgets["xplane-admin-worker"]["spec"]["selector"] == spec["selector"]


def test_the_alerts_are_the_products_less_those_left_out():
    objects = helm.template(prometheusRule={"enabled": True, "without": ["XplaneProblemOpen"]})
    expected = yaml.safe_load(
        (helm.CHECKOUT / "xplane_admin/deploy/monitoring/rules.yaml").read_text()
    )
    assert expected["groups"][0]["rules"].pop(0)["alert"] == "XplaneProblemOpen"
    assert of_kind(objects, "PrometheusRule")["xplane-admin"]["spec"] == expected


def test_a_network_policy_with_no_peers_admits_nobody():
    [policy] = of_kind(helm.template(networkPolicy={"enabled": True}), "NetworkPolicy").values()
    assert (policy["spec"]["policyTypes"], policy["spec"].get("ingress")) == (["Ingress"], None)


def test_emptying_the_grants_still_applies_the_file():
    objects = helm.template(access={"grants": [], "allowEmpty": True})
    assert pods(objects)["access"]["containers"][0]["command"][-1] == "--allow-empty"
    [file] = of_kind(objects, "ConfigMap").values()
    assert file["data"] == {"access.yaml": "grants: []\ngroups: []\n...\n"}


def test_the_values_in_the_docs_render():
    page = (helm.CHECKOUT / "docs/admin/deploying.md").read_text()
    examples = re.findall(r"^```yaml\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    objects = helm.template(**yaml.safe_load("".join(examples)))
    assert {"Ingress", "NetworkPolicy", "ServiceMonitor"} <= {obj["kind"] for obj in objects}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("image: {}", "image.repository is required"),
        ("image: {repository: example}", "image.tag or image.digest is required"),
        ("image: {repository: 'example:1', tag: '1'}", "/image/repository"),
        ("database: {}", "database.existingSecret is required"),
        ("database: {existingSecret: a, password: b}", "'password' not allowed"),
        ("web: {replica: 2}", "'replica' not allowed"),
        ("actions: 'false'", "/actions.*want boolean"),
        ("actions: true", "needs something to act on"),
        ("groups: ['*.upbound.io']", "/groups/0"),
        ("controllers: [nope]", '"nope" is not one of composition, kubernetes'),
        ("crossplane: {logs: true}", "needs crossplane.namespace"),
        ("clusters: {local: false}", "no cluster to show"),
        ("access: {grants: [], existingConfigMap: a}", "not both"),
        ("access: {grants: [{group: a, role: admin}]}", "missing properties 'clusters'"),
        (
            "access: {grants: [{group: a, role: admin, clusters: all, namespaces: all}]}",
            'the group "a" is not under access.groups',
        ),
        (
            "access: {grants: [{user: a, role: admin, clusters: ['*-prod'], namespaces: all}]}",
            "/access/grants/0/clusters/0",
        ),
        ("signOn: {clientId: a}", "set both"),
        ("ingress: {enabled: true}", "needs ingress.host"),
        ("{ingress: {enabled: true, host: a}, networkPolicy: {enabled: true}}", "would block"),
        ("serviceMonitor: {enabled: true}", "requires an API token"),
        ("prometheusRule: {enabled: true, without: [Nope]}", "no alert is named Nope"),
        ("settings: {DATABASE_URL: a}", "DATABASE_URL is a credential"),
        ("web: {env: [{name: XPLANE_SECRET_KEY, value: a}]}", "set secretKey.existingSecret"),
        ("settings: {XPLANE_CONTROLLER_CONTEXT: prod}", "run on the cluster that the chart"),
        ("settings: {XPLANE_ALLOW_ACTIONS: true}", "use actions"),
    ],
)
def test_bad_values_are_refused_with_the_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        helm.template(**yaml.safe_load(values))
