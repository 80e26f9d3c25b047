"""New projects' bundles, installed as OLM would and run with only the permissions that it grants.

The sandbox has no OLM and no pods. Local processes stand in for the containers.
"""

import sys

import pytest

from reconcilers.operators.watches import setting as watches_setting
from reconcilers.testing import eventually
from tests.support import scaffolded
from xplane_admin.bundle import reading
from xplane_admin.sandbox import ports
from xplane_admin.sandbox.children import Program
from xplane_admin.scorecard.static import CHECKS
from xplane_admin.testing.cluster import unique
from xplane_admin.testing.workspace import Workspace

pytestmark = pytest.mark.launches

RBAC = "rbac.authorization.k8s.io"
EVERYWHERE = ""


def installed(bundle, home, targets):
    """The objects that OLM makes for an OperatorGroup with these target namespaces."""

    def named(api_version, kind, name, namespace, **fields):
        metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}

    yield from bundle.crds
    strategy = bundle.csv["spec"]["install"]["spec"]
    for field, places in (("permissions", {home, *targets}), ("clusterPermissions", [EVERYWHERE])):
        [granted] = strategy[field]
        account = {"kind": "ServiceAccount", "name": granted["serviceAccountName"]}
        for place in places:
            kind, name = "Role" if place else "ClusterRole", f"{home}-{field.lower()}"
            yield named(f"{RBAC}/v1", kind, name, place, rules=granted["rules"])
            role = {"apiGroup": RBAC, "kind": kind, "name": name}
            subjects = [account | {"namespace": home}]
            yield named(
                f"{RBAC}/v1", f"{kind}Binding", name, place, roleRef=role, subjects=subjects
            )
    yield named("v1", "ServiceAccount", account["name"], home)
    for each in strategy["deployments"]:
        yield named("apps/v1", "Deployment", each["name"], home, spec=each["spec"])


def variables(container, home, targets, project):
    fields = {
        "metadata.namespace": home,
        "metadata.annotations['olm.targetNamespaces']": ",".join(targets),
    }
    return {
        each["name"]: each["value"].replace(watches_setting.IMAGE_FOLDER, str(project))
        if "value" in each
        else fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
        for each in container["env"]
    }


@pytest.mark.parametrize(
    ("type", "mode"),
    [
        ("python", "SingleNamespace"),
        ("provider", "AllNamespaces"),
        ("helm", "MultiNamespace"),
        ("ansible", "OwnNamespace"),
    ],
)
def test_a_sample_becomes_ready_and_can_be_deleted(
    type, mode, tmp_path, xplane_cluster, supervisor, redis_url
):
    bundle = reading.read(scaffolded.bundled(tmp_path, type))
    assert [error for check in CHECKS for error in check.result(bundle).errors] == []
    assert {"type": mode, "supported": True} in bundle.csv["spec"]["installModes"]

    home, first, second = namespaces = [unique("olm") for _ in range(3)]
    targets = {
        "OwnNamespace": [home],
        "SingleNamespace": [first],
        "MultiNamespace": [first, second],
        "AllNamespaces": [EVERYWHERE],
    }[mode]
    objects = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": n}} for n in namespaces
    ]
    objects += installed(bundle, home, targets)
    xplane_cluster.kubectl("create", "--validate=strict", "-f-", input=objects)
    xplane_cluster.kubectl("wait", "--for=condition=Established", "-f-", input=bundle.crds)

    pod = objects[-1]["spec"]["template"]["spec"]
    programs = []
    for container in pod["containers"]:
        name = f"{home}.{container['name']}"
        environment = variables(container, home, targets, tmp_path) | {
            "KUBECONFIG": str(xplane_cluster.kubeconfig_of(home, pod["serviceAccountName"])),
            "PYTHONPATH": str(tmp_path),
            "REDIS_URL": redis_url,
            "XPLANE_HOST": ports.HOST,
        }
        port = str(supervisor.state.port(name))
        arguments = [word.replace("8383", port) for word in container["command"][1:]]
        command = [sys.executable, "-m", "xplane_admin", *arguments]
        programs.append(Program(name, command, environment, stop_seconds=0))

    def logs():
        return "".join(supervisor.child(each.name).log.read_text() for each in programs)

    team = Workspace(xplane_cluster, targets[-1] or first, lambda: {"logs": logs()[-3000:]})
    team.timeout = 60
    supervisor.start(*programs)
    try:
        [shop] = [obj for obj in map(team.apply, bundle.examples) if obj["kind"] == "Shop"]
        team.wait(shop, "Deployed" if type == "helm" else "Ready")
        team.delete(shop)
        eventually(lambda: not team.get(shop["apiVersion"], "Shop", shop["metadata"]["name"]), 60)
        assert [line for line in logs().splitlines() if "forbidden" in line.lower()] == []
    finally:
        supervisor.stop(*(each.name for each in programs))
