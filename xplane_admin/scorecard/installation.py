"""Installs a bundle on the sandbox as OLM would, but with its operator as local processes."""

import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial

import orjson
from redis import Redis

from reconcilers.kube import discovery
from reconcilers.kube.client import Client
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, LEASE, Key, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime import inspection, queue
from reconcilers.testing import eventually
from xplane_admin.bundle.reading import Bundle
from xplane_admin.control import heartbeat
from xplane_admin.sandbox import environment
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.console import COMMAND
from xplane_admin.sandbox.state import write_private
from xplane_admin.sandbox.supervisor import Supervisor
from xplane_admin.scorecard import declared
from xplane_admin.scorecard.recorder import Recorder
from xplane_admin.testing.cluster import SandboxCluster

_ROLES = ("dispatch", "worker")


class Installation:
    """A running operator, whose calls to the cluster go through `recorder`."""

    def __init__(
        self,
        cluster: SandboxCluster,
        supervisor: Supervisor,
        redis: Redis,
        recorder: Recorder,
        settings: dict[str, str],
    ) -> None:
        self.cluster = cluster
        self.recorder = recorder
        self.namespace = settings["XPLANE_LEASE_NAMESPACE"]
        self._supervisor = supervisor
        self._redis = redis
        self._settings = settings

    def start(self) -> None:
        """Starts with an empty queue, as a new pod does."""
        # With no Lease, the operator need not wait for the leases of its last run to expire.
        self.cluster.client.delete(LEASE, Key(self.namespace, self._settings["XPLANE_LEASE_NAME"]))
        self._redis.flushdb()
        variables = environment.for_roles(self._settings)
        self._supervisor.start(
            *(Program(role, [*COMMAND, role], variables, stop_seconds=0) for role in _ROLES)
        )
        for role in _ROLES:
            self._supervisor.wait_until(partial(self._has_started, role), role)

    def kill(self) -> None:
        for role in _ROLES:
            if (process := self._supervisor.child(role)).status is None:
                os.kill(process.pid, signal.SIGKILL)

    def stop(self) -> None:
        self._supervisor.stop(*_ROLES)

    def is_busy(self) -> bool:
        """Whether a reconcile is running or due."""
        depths = inspection.depths(self._redis, list(inspection.kinds(self._redis)))
        return any(depth.due or depth.running for depth in depths.values())

    def _has_started(self, role: str) -> bool:
        return bool(heartbeat.on_this_host(self._redis, role))


@contextmanager
def installed(
    bundle: Bundle,
    cluster: SandboxCluster,
    supervisor: Supervisor,
    redis_url: str,
    operator: Mapping[str, str],
) -> Iterator[Installation]:
    """Runs the operator that the variables in `operator` name, in a namespace of its own."""
    namespace = cluster.namespace("scorecard")
    _install_crds(bundle, cluster)
    for obj in [*declared.rbac(bundle, namespace), *bundle.others]:
        # A bundle may come with kinds that the sandbox lacks, such as a ServiceMonitor.
        if kind := discovery.kind_of(cluster.client, obj["apiVersion"], obj["kind"]):
            metadata = obj["metadata"] | {"namespace": namespace if kind.namespaced else ""}
            cluster.client.apply(kind, obj | {"metadata": metadata}, manager="scorecard")
    account = cluster.kubeconfig_of(namespace, declared.account(bundle))
    with (
        closing(Recorder(Client.connect(str(account)))) as recorder,
        queue.connect(redis_url) as redis,
    ):
        kubeconfig = orjson.dumps(recorder.server.kubeconfig(namespace)).decode()
        settings = {
            "KUBECONFIG": str(write_private(supervisor.state.folder / "operator", kubeconfig)),
            "REDIS_URL": redis_url,
            "WATCH_NAMESPACE": "" if declared.is_cluster_wide(bundle) else namespace,
            "XPLANE_LEASE_NAME": declared.variable(bundle, "XPLANE_LEASE_NAME") or "scorecard",
            "XPLANE_LEASE_NAMESPACE": namespace,
            "XPLANE_NOTIFICATIONS": "",
            **operator,
        }
        installation = Installation(cluster, supervisor, redis, recorder, settings)
        try:
            installation.start()
            yield installation
        finally:
            installation.stop()


def _install_crds(bundle: Bundle, cluster: SandboxCluster) -> None:
    # Another program's bundle gets the label with which a CRD is handed over to xplane-admin.
    labels = {} if declared.controllers(bundle) else {meta.MANAGED_BY: meta.MANAGER}
    for crd in bundle.crds:
        metadata = crd["metadata"] | {"labels": meta.labels(crd) | labels}
        cluster.client.apply(CRD, crd | {"metadata": metadata}, manager="scorecard")
    for crd in bundle.crds:
        eventually(partial(_is_served, cluster.client, crd), 10)
    cluster.restart_controller_manager()


def _is_served(client: Client, crd: Object) -> bool:
    stored = client.get(CRD, Key.of(crd))
    if not conditions.is_true(stored, "Established"):
        cause = dig(conditions.find(stored, "NamesAccepted"), "message")
        raise AssertionError(f"the cluster does not serve the CRD {Key.of(crd)}: {cause}")
    return True
