"""An admin's access to the Kubernetes cluster of a test run."""

import secrets
import subprocess
from pathlib import Path

from reconcilers.kube import discovery
from reconcilers.kube.client import Client
from reconcilers.resource import dumping
from reconcilers.resource.keys import NAMESPACE, Kind, Object, group_of
from reconcilers.testing import eventually
from xplane_admin.sandbox import cluster as servers
from xplane_admin.sandbox.state import write_private
from xplane_admin.sandbox.supervisor import Supervisor


def unique(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(4)}"


class SandboxCluster:
    """The cluster that all tests of a run share. Each test must use its own names or namespace."""

    def __init__(self, supervisor: Supervisor, server: servers.LocalCluster) -> None:
        self._supervisor = supervisor
        self._kinds: dict[tuple[str, str], Kind] = {}
        self.server = server
        self.kubeconfig = server.kubeconfig
        self.client = Client.connect(str(self.kubeconfig))

    def kubectl(
        self, *arguments: str, input: str | Object | list[Object] | None = None, check: bool = True
    ) -> str:
        """Runs kubectl and returns stdout. With `check=False`, a failure returns stderr."""
        if isinstance(input, dict | list):
            input = dumping.dump_all(input if isinstance(input, list) else [input])
        cache = self._supervisor.state.folder / "kubectl-cache"
        flags = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={cache}"]
        done = subprocess.run(
            [self.server.kubectl, *flags, *arguments],
            input=input,
            capture_output=True,
            text=True,
            timeout=90,
        )
        if check and done.returncode:
            raise AssertionError(done.stderr)
        return done.stdout if done.returncode == 0 else done.stderr

    def namespace(self, prefix: str = "test") -> str:
        """Creates a namespace, and returns its name."""
        name = unique(prefix)
        self.client.create(NAMESPACE, {"metadata": {"name": name}})
        return name

    def kind_of(self, obj: Object) -> Kind:
        key = api_version, name = obj["apiVersion"], obj["kind"]
        if key not in self._kinds:

            def find() -> Kind:
                group, version = group_of(api_version), api_version.rpartition("/")[2]
                if found := discovery.find(self.client, group, name):
                    return Kind(group, version, name, found.plural, found.namespaced)
                raise AssertionError(f"the cluster has no kind {name} in {api_version}")

            self._kinds[key] = eventually(find, 3)  # discovery trails a new CRD by a moment
        return self._kinds[key]

    def restart_controller_manager(self) -> None:
        """Makes the garbage collector see new kinds now, and not up to 30 s from now."""
        self._supervisor.stop(servers.CONTROLLER_MANAGER)
        self.server.start_controller_manager()

    def kubeconfig_of(self, namespace: str, account: str) -> Path:
        """A kubeconfig with a ServiceAccount's identity."""
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        request = {"spec": {"expirationSeconds": 24 * 3600}}
        token = self.client.request("POST", path, body=request)["status"]["token"]
        return self._write(self.server.kubeconfig_text(token))

    def _write(self, text: str) -> Path:
        return write_private(self._supervisor.state.subfolder("kubeconfigs") / unique("user"), text)
