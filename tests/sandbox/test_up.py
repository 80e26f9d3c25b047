import copy
import json
import socket

import pytest

from reconcilers.resource import meta
from tests.support import eventually
from tests.support.launch import Launch
from xplane_admin.sandbox import binaries, up
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.state import StateFolder
from xplane_admin.sandbox.supervisor import Supervisor
from xplane_admin.testing.cluster import unique

WIDGETS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.up.example.org"},
    "spec": {
        "group": "up.example.org",
        "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets", "categories": ["crossplane", "managed"]},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object"}},
            }
        ],
    },
}
WIDGET = {"apiVersion": "up.example.org/v1", "kind": "Widget", "metadata": {"name": "theirs"}}


def test_up_is_read_only_whatever_the_environment_says(cluster, tmp_path):
    def stored():
        """Without the CRDs that earlier tests deleted, which may go at any moment."""
        found = json.loads(cluster.kubectl("get", "crds,widgets.up.example.org", "-ojson"))
        return [obj for obj in found["items"] if not meta.is_deleting(obj)]

    cluster.install(WIDGETS)
    eventually(lambda: cluster.kubectl("apply", "-f-", input=WIDGET))  # discovery trails the CRD
    before = stored()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        elsewhere = f"127.0.0.1:{closed.getsockname()[1]}"
        with Launch(
            tmp_path / "state",
            *("up", "--kubeconfig", cluster.kubeconfig.name),
            cwd=cluster.kubeconfig.parent,
            XPLANE_ALLOW_ACTIONS="true",
            XPLANE_CONTROLLERS="postgres",
            DATABASE_URL=f"mysql://{elsewhere}/shop",
            CELERY_BROKER_URL=f"redis://{elsewhere}",
            PGSSLMODE="require",
            HTTPS_PROXY=f"http://{elsewhere}",
        ) as console:
            console.start()
            assert set(console.connection) == {"url", "token"}
            assert "ready, read-only" in console.output
            row = eventually(lambda: console.api.find("managed/", group="up.example.org"))
            refused = console.api.request("POST", f"resources/{row['id']}/reconcile/")
            assert refused.status == 403
            assert binaries.KUBERNETES.folder_name not in console.command_lines()
            console.stop()
    assert stored() == before
    cluster.kubectl("delete", "-f-", "--wait=false", input=WIDGETS)


def test_controllers_need_one_cluster_to_be_named(cluster, tmp_path):
    second = "contexts:\n- {name: other, context: {cluster: sandbox, user: sandbox}}\n"
    kubeconfig = tmp_path / "config"
    kubeconfig.write_text(cluster.kubeconfig.read_text().replace("contexts:\n", second))
    target = up.UpOptions(kubeconfig, ["sandbox", "other"], False, ["postgres"], "")
    with (
        StateFolder.hold(tmp_path / "state") as state,
        pytest.raises(SandboxError, match=r"--controller-context \(one of: sandbox, other\)"),
    ):
        up.start(Supervisor(state, print), target, port=0)


def test_a_mistyped_namespace_is_warned_of(cluster, tmp_path, monkeypatch):
    def warnings(kubeconfig, *namespaces):
        said = []
        target = up.UpOptions(kubeconfig, [], False, [], "", namespaces)
        with (
            StateFolder.hold(tmp_path / "state") as state,
            pytest.raises(SandboxError, match="far"),
        ):
            up.start(Supervisor(state, said.append), target, port=0)
        return said

    def stop(*_):
        raise SandboxError("far enough")

    mine, group = cluster.namespace(), f"{unique('up')}.example.org"
    gadgets = copy.deepcopy(WIDGETS)
    gadgets["metadata"]["name"] = f"widgets.{group}"
    gadgets["spec"] |= {"group": group, "scope": "Namespaced"}
    cluster.install(gadgets)
    monkeypatch.setattr(binaries, "fetch", stop)
    assert warnings(cluster.kubeconfig, mine, "typo") == [
        "Warning: context sandbox has no namespace typo. Check its spelling in --namespace."
    ]

    # These credentials may not ask whether a namespace exists.
    cluster.kubectl("create", "serviceaccount", "team", "-n", mine)
    cluster.kubectl("create", "role", "team", "-n", mine, "--verb=list", "--resource=*.*")
    account = f"--serviceaccount={mine}:team"
    cluster.kubectl("create", "rolebinding", "team", "-n", mine, "--role=team", account)
    team = cluster.kubeconfig_of(mine, "team")
    [warning] = eventually(lambda: len(said := warnings(team, mine, "typo")) == 1 and said)
    assert "may not list Crossplane's kinds in namespace typo. Check its spelling" in warning
    cluster.kubectl("delete", "-f-", "--wait=false", input=gadgets)
