"""Starts `demo`: the console and the control plane, on a sandbox cluster."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from reconcilers.kube.client import Client
from reconcilers.operators.watches import setting as watches_setting
from reconcilers.runtime import ownership, plugins
from xplane_admin.client.rest import Rest
from xplane_admin.control import samples
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.cluster import API_SERVER, LocalCluster
from xplane_admin.sandbox.console import ROLES, Console
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN, Postgres
from xplane_admin.sandbox.storage import Storage
from xplane_admin.sandbox.supervisor import Supervisor

PROVIDER = "postgres"

_SETTLE_SECONDS = 45
_STILL_SECONDS = 1


@dataclass(frozen=True)
class Servers:
    storage: Storage
    managed: Postgres
    cluster: LocalCluster

    def details(self) -> dict[str, str]:
        """What the demo adds to connection.json."""
        return {
            "kubeconfig": str(self.cluster.kubeconfig),
            "kubectl": str(self.cluster.kubectl),
            "psql": str(self.managed.psql),
            "postgres": self.managed.superuser_url,
        }


def start_servers(supervisor: Supervisor) -> Servers:
    """Starts Kubernetes, PostgreSQL and Redis, and returns before they are ready."""
    if os.pathsep in str(supervisor.state.folder):
        raise SandboxError("KUBECONFIG cannot name a path with a colon in it: choose another --dir")
    storage_programs = binaries.fetch(binaries.STORAGE, supervisor.report)
    cluster = LocalCluster(supervisor, binaries.fetch(binaries.KUBERNETES, supervisor.report))
    supervisor.report("Starting Kubernetes, PostgreSQL and Redis")
    cluster.start()
    storage = Storage.start(supervisor, storage_programs)
    managed = Postgres(supervisor, storage_programs, "managed-postgres")
    managed.start()
    return Servers(storage, managed, cluster)


def start_console(
    supervisor: Supervisor,
    servers: Servers,
    *,
    port: int,
    controllers: Sequence[str],
    with_samples: bool,
) -> tuple[Console, str]:
    """Starts the roles and adds the samples. Returns the ready console and a sign-in link."""
    settings = {
        **servers.storage.settings(),
        **watches_setting.for_child(),
        "KUBECONFIG": str(servers.cluster.kubeconfig),
        "WATCH_NAMESPACE": "",
        "XPLANE_ALLOW_ACTIONS": "true",
        "XPLANE_CONTROLLERS": ",".join(controllers),
        "XPLANE_LEASE_NAMESPACE": "default",
    }
    console = Console(supervisor, port, settings)
    supervisor.report("Preparing the database" + (" and the CRDs" if controllers else ""))
    with console.migrating():
        supervisor.wait_ready(API_SERVER, servers.managed.name)
        with closing(Client.connect(str(servers.cluster.kubeconfig))) as client:
            ownership.install(client, plugins.load(controllers, client).crds)
    supervisor.report("Starting web, mirror, dispatch and worker")
    console.start(*ROLES)
    wants_application = (
        with_samples
        and samples.APPLICATION_NEEDS.issubset(controllers)
        and not supervisor.state.recall("application")
    )
    if not wants_application:
        servers.cluster.start_controller_manager()
    if samples.DEFAULTS.keys() & controllers:
        _set_up_providers(servers, controllers)
    has_new_samples = with_samples and PROVIDER in controllers and _add_samples(supervisor, servers)
    if wants_application:
        _add_application(supervisor, servers, console)
        servers.cluster.start_controller_manager()  # only now, so that it knows the new kinds
    link = console.sign_in()
    console.wait_for_roles()
    if has_new_samples:
        _settle_samples(supervisor, servers, console)
    if wants_application and not console.wait(partial(_has_application, console), _SETTLE_SECONDS):
        supervisor.report("The sample application is not ready yet")
    return console, link


def _add_application(supervisor: Supervisor, servers: Servers, console: Console) -> None:
    with closing(Client.connect(str(servers.cluster.kubeconfig))) as client:
        samples.define_application(client)
        if console.wait(partial(samples.claim_application, client), _SETTLE_SECONDS):
            supervisor.state.remember("application", True)


def _has_application(console: Console) -> bool:
    return any(
        (row["namespace"], row["name"]) == samples.APPLICATION and row["tree_health"] == "healthy"
        for row in console.rest.rows("claims")
    )


def _settle_samples(supervisor: Supervisor, servers: Servers, console: Console) -> None:
    supervisor.report("Reconciling the sample claims")
    if console.wait(_Settling(console.rest).is_over, _SETTLE_SECONDS):
        with closing(Client.connect(str(servers.cluster.kubeconfig))) as client:
            samples.break_samples(client)
        if console.wait(_Settling(console.rest).is_over, _SETTLE_SECONDS):
            return
    supervisor.report("The samples are still being reconciled")


def _set_up_providers(servers: Servers, controllers: Sequence[str]) -> None:
    managed = servers.managed
    managed.ensure_admin()
    with closing(Client.connect(str(servers.cluster.kubeconfig))) as client:
        password = managed.password(ADMIN)
        samples.set_up(
            client, controllers, host=HOST, port=managed.port, username=ADMIN, password=password
        )


def _add_samples(supervisor: Supervisor, servers: Servers) -> bool:
    """Adds the samples once, so that deleted samples stay deleted. Returns whether it did."""
    if supervisor.state.recall("samples"):
        return False
    with closing(Client.connect(str(servers.cluster.kubeconfig))) as client:
        samples.add_samples(client)
    supervisor.state.remember("samples", True)
    return True


class _Settling:
    """Detects that the workers have finished with the sample claims.

    A claim that is still being reconciled can look like a claim that waits for a class, so the
    samples must also have stayed unchanged for `_STILL_SECONDS`.
    """

    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._last: list[object] = []
        self._changed = 0.0

    def is_over(self) -> bool:
        claims = self._rest.rows("claims")
        rows = claims + self._rest.rows("managed")
        seen: list[object] = [(row["id"], row["tree_health"], row["binding"]) for row in rows]
        if seen != self._last:
            self._last, self._changed = seen, time.monotonic()
        still = time.monotonic() - self._changed > _STILL_SECONDS
        return bool(claims) and still and all(map(_is_at_rest, claims))


def _is_at_rest(claim: dict[str, Any]) -> bool:
    binding = claim["binding"] or {}
    is_waiting = claim["conditions"] and not (binding.get("class") or binding.get("resource"))
    return claim["tree_health"] in ("healthy", "failing", "paused") or bool(is_waiting)
