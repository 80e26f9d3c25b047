"""An installation whose roles reach every server through a fault proxy."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import rig
from benchmarks.chaos import traced_role
from benchmarks.chaos.endstate import EndState, kinds_of
from benchmarks.chaos.journal import Journal
from benchmarks.chaos.schedule import DISPATCHERS, PARTITION, SERVERS, WORKERS
from benchmarks.chaos.workload import CLAIM_KINDS
from reconcilers.kube.client import collection_path
from reconcilers.kube.errors import NotFoundError
from xplane_admin.client.rest import Rest
from xplane_admin.control import samples
from xplane_admin.sandbox.console import USER, Console
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN
from xplane_admin.sandbox.state import write_private
from xplane_admin.testing.proxy import Proxy

CONTROLLERS = ("postgres", *sorted(samples.APPLICATION_NEEDS))
ROLES = (*WORKERS, *DISPATCHERS, "mirror", "web")


class Installation:
    """The run's own `client` and connections go straight to the servers."""

    rest: Rest

    def __init__(self, base: rig.Rig, proxies: dict[str, Proxy]) -> None:
        self.supervisor = base.supervisor
        self.servers = base.servers
        self.client = base.client
        self.proxies = proxies
        self.database_url = base.settings["DATABASE_URL"]
        self.logs = self.supervisor.state.subfolder("logs")
        self.journal = Journal(self.logs / "journal")
        self._base = base

    def open(self, without: str | None) -> None:
        base, managed = self._base, self.servers.managed
        self._console = Console(self.supervisor, self.supervisor.state.port("web"), base.settings)
        with self._console.migrating():
            base.install(CONTROLLERS)
            managed.ensure_admin()
            port, password = self.proxies[managed.name].port, managed.password(ADMIN)
            samples.set_up(
                self.client, CONTROLLERS, host=HOST, port=port, username=ADMIN, password=password
            )
            samples.define_application(self.client)
        self.start(*ROLES, without=without)
        access = json.loads(self.supervisor.run(self._console.command("token", "bootstrap", USER)))
        self.rest = Rest(self._console.url, access["token"])
        self.supervisor.wait_until(self._serves_claims, WORKERS[0])
        self.servers.cluster.start_controller_manager()  # only now, so that it knows the new kinds
        self.supervisor.wait_until(partial(self.rest.answers, "/readyz"), "web")
        self._kinds = kinds_of(self.client)

    def start(self, *names: str, without: str | None = None) -> None:
        for name in names:
            program = self._console.command(role := name.partition("-")[0])
            if role in ("worker", "dispatch"):
                arguments = [sys.executable, "-m", traced_role.__name__, role]
                program = replace(program, arguments=arguments)
            environment = {**program.environment, **self._settings(name, without)}
            self.supervisor.start(replace(program, name=name, environment=environment))

    def read(self) -> EndState:
        return EndState.read(self.client, self.servers.managed, self._kinds)

    def _settings(self, name: str, without: str | None) -> dict[str, str]:
        cluster, direct = self.servers.cluster, self._base.settings
        kubeconfig = cluster.kubeconfig.with_name("kubeconfig-proxied")
        write_private(
            kubeconfig, self.proxies["kube-apiserver"].url(cluster.kubeconfig.read_text())
        )
        redis = self.proxies["redis"].url(direct["REDIS_URL"])
        if own := self.proxies.get(f"{name}/redis"):
            redis = own.url(redis)
        return {
            "KUBECONFIG": str(kubeconfig),
            "DATABASE_URL": self.proxies["postgres"].url(direct["DATABASE_URL"]),
            "REDIS_URL": redis,
            "WATCH_NAMESPACE": "",
            "XPLANE_CONTROLLERS": ",".join(CONTROLLERS),
            "PYTHONPATH": str(Path(rig.__file__).parents[1]),
            traced_role.JOURNAL: str(self.journal.path),
            traced_role.WITHOUT: without or "",
        }

    def _serves_claims(self) -> bool:
        try:
            for kind in CLAIM_KINDS:
                self.client.request("GET", collection_path(kind, ""))
        except NotFoundError:
            return False
        return True


@contextmanager
def running() -> Iterator[Installation]:
    """An installation with its servers up. Its `open` starts the roles."""
    with ExitStack() as stack, rig.running() as base:
        ports = {name: base.supervisor.state.port(name) for name in SERVERS}
        proxies = {name: stack.enter_context(Proxy(port)) for name, port in ports.items()}
        proxies[PARTITION] = stack.enter_context(Proxy(proxies["redis"].port))
        yield Installation(base, proxies)
