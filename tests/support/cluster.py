"""The run's Kubernetes cluster, as tests use it."""

import os
import signal
from contextlib import contextmanager

from reconcilers.resource.keys import CRD, Key, Kind
from reconcilers.testing import eventually
from xplane_admin.sandbox import cluster as servers
from xplane_admin.testing.cluster import SandboxCluster, unique

_RBAC = "rbac.authorization.k8s.io"
ACCOUNT = Kind("", "v1", "ServiceAccount", "serviceaccounts", namespaced=True)
ROLE = Kind(_RBAC, "v1", "ClusterRole", "clusterroles")
BINDING = Kind(_RBAC, "v1", "ClusterRoleBinding", "clusterrolebindings")


class SharedCluster(SandboxCluster):
    """With what only our own tests need."""

    def __init__(self, supervisor, server):
        super().__init__(supervisor, server)
        self.url = server.server
        self.port = server.port
        self.context = servers.CONTEXT

    def install(self, *crds):
        """Applies CRDs, and waits until they are established."""
        for crd in crds:
            self.client.apply(CRD, crd, manager="tests")
        for crd in crds:
            eventually(lambda crd=crd: self._is_established(crd))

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
        return self.kubeconfig_of("default", name)

    def kubeconfig_through(self, proxy, kubeconfig=None):
        """The admin's kubeconfig, or another, by way of a fault proxy."""
        return self._write(proxy.url((kubeconfig or self.kubeconfig).read_text()))

    @contextmanager
    def frozen_etcd(self):
        """The API server keeps running, and its storage answers nothing."""
        pid = self._supervisor.child(servers.ETCD).pid
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def _create(self, kind, metadata, **fields):
        head = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata}
        return self.client.create(kind, head | fields)

    def _is_established(self, crd):
        conditions = self.client.get(CRD, Key.of(crd)).get("status", {}).get("conditions") or []
        return any((c["type"], c["status"]) == ("Established", "True") for c in conditions)
