"""The run's Kubernetes cluster, as tests use it."""

import os
import signal
from contextlib import closing, contextmanager, suppress

from reconcilers.composition.xrd.reconciler import stored_kind
from reconcilers.kube.client import Query
from reconcilers.kube.errors import NotFoundError
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key, Kind
from reconcilers.testing import eventually
from xplane_admin.sandbox import cluster as servers
from xplane_admin.testing.cluster import SandboxCluster, unique
from xplane_admin.testing.servers import start_cluster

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

    def uninstall(self, *crds):
        """Deletes CRDs with their objects, finalizers or not, and waits until they are gone."""

        def remove_the_rest():
            left = [live for crd in crds if (live := self.client.find(CRD, Key.of(crd)))]
            for crd in left:
                self.remove(crd)
            return not left

        eventually(remove_the_rest, 90, interval=0.1)

    def remove(self, crd):
        """Starts the deletion of a CRD, and strips the finalizers that would hold it up."""
        kind = stored_kind(crd)
        with suppress(NotFoundError):
            for obj in self.client.items(Query(kind, metadata_only=True)):
                if meta.finalizers(obj):
                    self.release(kind, Key.of(obj))
        self.client.delete(CRD, Key.of(crd))

    def release(self, kind, key):
        """Strips an object's finalizers. The garbage collector may have taken it already."""
        with suppress(NotFoundError):
            self.client.patch(kind, key, {"metadata": {"finalizers": None}})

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


@contextmanager
def running_cluster(supervisor):
    """Starts a cluster, which lasts as long as the supervisor."""
    started = SharedCluster(supervisor, start_cluster(supervisor))
    with closing(started.client):
        yield started
