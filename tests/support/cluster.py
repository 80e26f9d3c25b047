"""The run's Kubernetes cluster, as tests use it."""

import secrets
import subprocess

import yaml

from reconcilers.kube.client import Client
from reconcilers.resource.keys import CRD, NAMESPACE, Key, Kind
from tests.support.waiting import eventually
from xplane_admin.sandbox import cluster as servers
from xplane_admin.sandbox.state import write_private

_RBAC = "rbac.authorization.k8s.io"
ACCOUNT = Kind("", "v1", "ServiceAccount", "serviceaccounts", namespaced=True)
ROLE = Kind(_RBAC, "v1", "ClusterRole", "clusterroles")
BINDING = Kind(_RBAC, "v1", "ClusterRoleBinding", "clusterrolebindings")


def unique(prefix):
    return f"{prefix}-{secrets.token_hex(4)}"


class SharedCluster:
    """Every test of a run shares it, so each works under names or a namespace of its own."""

    def __init__(self, supervisor, server):
        self._supervisor = supervisor
        self.server = server
        self.url = server.server
        self.port = server.port
        self.context = servers.CONTEXT
        self.kubeconfig = server.kubeconfig
        self.client = Client.connect(str(self.kubeconfig))

    def kubectl(self, *arguments, input=None, check=True):
        """Runs kubectl and returns its output. `input` is text, an object or a list of objects."""
        if isinstance(input, dict | list):
            input = yaml.safe_dump_all(input if isinstance(input, list) else [input])
        cache = self._supervisor.state.folder / "kubectl-cache"
        done = subprocess.run(
            [
                self.server.kubectl,
                f"--kubeconfig={self.kubeconfig}",
                f"--cache-dir={cache}",
                *arguments,
            ],
            input=input,
            capture_output=True,
            text=True,
            timeout=90,
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout if done.returncode == 0 else done.stderr

    def namespace(self, prefix="test"):
        """Creates a namespace, and returns its name."""
        return self._create(NAMESPACE, {"name": unique(prefix)})["metadata"]["name"]

    def install(self, *crds):
        """Applies CRDs, and waits until they are established."""
        for crd in crds:
            self.client.apply(CRD, crd, manager="tests")
        for crd in crds:
            eventually(lambda crd=crd: self._is_established(crd))

    def restart_controller_manager(self):
        """Makes the garbage collector see new kinds now, and not up to 30 s from now."""
        self._supervisor.stop(servers.CONTROLLER_MANAGER)
        self.server.start_controller_manager()

    def limited_kubeconfig(self, rules, name=None):
        """A kubeconfig whose user has only these RBAC rules, from the ClusterRole `name`."""
        name = name or unique("limited")
        self._create(ACCOUNT, {"name": name, "namespace": "default"})
        self._create(ROLE, {"name": name}, rules=rules)
        self._create(
            BINDING,
            {"name": name},
            roleRef={"apiGroup": _RBAC, "kind": ROLE.kind, "name": name},
            subjects=[{"kind": ACCOUNT.kind, "name": name, "namespace": "default"}],
        )
        path = f"/api/v1/namespaces/default/serviceaccounts/{name}/token"
        token = self.client.request("POST", path, body={"spec": {}})["status"]["token"]
        return self._write(self.server.kubeconfig_text(token))

    def kubeconfig_through(self, proxy, kubeconfig=None):
        """The admin's kubeconfig, or another, by way of a fault proxy."""
        return self._write(proxy.url((kubeconfig or self.kubeconfig).read_text()))

    def _create(self, kind, metadata, **fields):
        head = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata}
        return self.client.create(kind, head | fields)

    def _is_established(self, crd):
        conditions = self.client.get(CRD, Key.of(crd)).get("status", {}).get("conditions") or []
        return any((c["type"], c["status"]) == ("Established", "True") for c in conditions)

    def _write(self, text):
        return write_private(self._supervisor.state.subfolder("kubeconfigs") / unique("user"), text)
