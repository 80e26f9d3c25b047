"""A throwaway sandbox whose roles are started one by one, as real processes."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property

import psutil

from reconcilers.kube.client import Client
from reconcilers.runtime import ownership, plugins
from xplane_admin.sandbox import demo
from xplane_admin.sandbox.cluster import API_SERVER
from xplane_admin.sandbox.console import Console
from xplane_admin.sandbox.supervisor import Supervisor
from xplane_admin.testing import servers

KUBERNETES = (API_SERVER, "etcd")


class Rig:
    def __init__(self, supervisor: Supervisor, started: demo.Servers, client: Client) -> None:
        self.supervisor = supervisor
        self.servers = started
        self.client = client

    @cached_property
    def console(self) -> Console:
        """With its database migrated, and no role running."""
        console = Console(self.supervisor, self.supervisor.state.port("web"), self.settings)
        with console.migrating():
            return console

    @cached_property
    def settings(self) -> dict[str, str]:
        return {
            **self.servers.storage.settings(),
            "KUBECONFIG": str(self.servers.cluster.kubeconfig),
            "XPLANE_ALLOW_ACTIONS": "true",
            "XPLANE_LEASE_NAMESPACE": "default",
        }

    def install(self, controllers: Sequence[str]) -> None:
        ownership.install(self.client, plugins.load(controllers).crds)

    def start(self, role: str, *, name: str = "", settings: Mapping[str, str] = {}) -> None:
        """`name` tells several processes of one role apart."""
        port = self.supervisor.state.port("web")
        program = Console(self.supervisor, port, {**self.settings, **settings}).command(role)
        self.supervisor.start(replace(program, name=name or role))

    def cpu_seconds(self, *names: str) -> float:
        """Used so far by these programs and their children."""
        parents = [psutil.Process(self.supervisor.child(name).pid) for name in names]
        total = 0.0
        for process in (each for parent in parents for each in (parent, *parent.children())):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total


@contextmanager
def running() -> Iterator[Rig]:
    """Kubernetes without its controller manager, Redis, and both PostgreSQL servers."""
    with servers.supervising() as supervisor:
        supervisor.report = lambda line: print(line, file=sys.stderr)
        started = demo.start_servers(supervisor)
        supervisor.wait_ready(API_SERVER, started.managed.name)
        with closing(Client.connect(str(started.cluster.kubeconfig))) as client:
            yield Rig(supervisor, started, client)
