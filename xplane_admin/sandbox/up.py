"""Starts `up`: the console, on the user's own clusters."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from reconcilers.kube import discovery
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ApiError, KubeError
from reconcilers.operators.watches import setting as watches_setting
from reconcilers.resource.keys import NAMESPACE, Key, Kind
from xplane_admin.core.cluster_folder import ClusterFolder
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.console import ROLES, Console
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.storage import Storage
from xplane_admin.sandbox.supervisor import Supervisor


@dataclass(frozen=True)
class UpOptions:
    """Which clusters to show, and what may be written to them."""

    kubeconfig: Path | None
    contexts: Sequence[str]
    allow_actions: bool
    controllers: Sequence[str]
    controller_context: str
    namespaces: Sequence[str] = ()
    clusters_dir: Path | None = None


def start(supervisor: Supervisor, target: UpOptions, *, port: int) -> tuple[Console, str]:
    """Starts the servers and the roles. Returns the ready console and a sign-in link."""
    settings = _cluster_settings(supervisor, target) | watches_setting.for_child()
    programs = binaries.fetch(binaries.STORAGE, supervisor.report)
    supervisor.report("Starting PostgreSQL and Redis")
    console = Console(supervisor, port, settings | Storage.start(supervisor, programs).settings())
    supervisor.report("Preparing the database" + (" and the CRDs" if target.controllers else ""))
    with console.migrating():
        if target.controllers:
            supervisor.run(console.command("install"))
    supervisor.report("Starting web, mirror, dispatch and worker")
    console.start(*ROLES)
    link = console.sign_in()
    console.wait_for_roles()
    return console, link


def _cluster_settings(supervisor: Supervisor, target: UpOptions) -> dict[str, str]:
    kubeconfig = os.fspath(target.kubeconfig.absolute()) if target.kubeconfig else None
    folder = target.clusters_dir
    if folder and not folder.is_dir():
        raise SandboxError(f"--clusters-dir: {folder} is not a folder")
    current = [""] if kubeconfig or not folder else []
    clients = [Client.connect(kubeconfig, name) for name in target.contexts or current]
    names = list(dict.fromkeys(client.context for client in clients))
    in_folder = ClusterFolder(folder).clusters() if folder else {}
    controlled = _controlled(target, [*names, *in_folder])
    for error in filter(None, (one.error for one in in_folder.values())):
        supervisor.report(f"Warning: {error}")
    if clients:
        _check_reachable(supervisor, clients, target.namespaces)
    return ({"KUBECONFIG": kubeconfig} if kubeconfig else {}) | {
        # By name, so that `kubectl config use-context` cannot redirect a role that restarts.
        "XPLANE_CONTEXTS": ",".join(names),
        "XPLANE_CLUSTERS_DIR": os.fspath(folder.absolute()) if folder else "",
        "XPLANE_NAMESPACES": ",".join(target.namespaces),
        "XPLANE_ALLOW_ACTIONS": str(target.allow_actions).lower(),
        "XPLANE_CONTROLLERS": ",".join(target.controllers),
        "XPLANE_CONTROLLER_CONTEXT": controlled,
    }


def _controlled(target: UpOptions, names: list[str]) -> str:
    if not target.controllers:
        return ""
    chosen = target.controller_context or (names[0] if len(names) == 1 else "")
    if chosen not in names:
        raise SandboxError(
            "controllers run on one cluster: name it with --controller-context"
            f" (one of: {', '.join(names)})"
        )
    return chosen


def _check_reachable(
    supervisor: Supervisor, clients: list[Client], namespaces: Sequence[str]
) -> None:
    """Warns of unreachable clusters, and fails on a first start if no cluster answers.

    A later start goes ahead, because the last known state is worth seeing.
    """
    problems = []
    for client in clients:
        with closing(client):
            try:
                client.transport.authenticator.sign_in()  # a plug-in may need more than 10 s
                client.within(10).request("GET", "/api")  # unlike /version, it needs a user
                for warning in scope_warnings(client, namespaces):
                    supervisor.report(f"Warning: {warning}")
            except KubeError as error:
                problems.append(f"cannot use context {client.context}: {error}")
    if len(problems) == len(clients) and not supervisor.state.recall("token"):
        raise SandboxError("; ".join(problems))
    for problem in problems:
        supervisor.report(f"Warning: {problem}")


def scope_warnings(client: Client, namespaces: Sequence[str]) -> Iterator[str]:
    """Warnings that the console would be empty, given these `--namespace` options."""
    context = f"context {client.context}"
    if not namespaces and needs_namespace(client):
        yield (
            f"{context} may not list Crossplane's kinds across the cluster."
            " Name the namespaces that it may read with --namespace."
        )
    for name in dict.fromkeys(namespaces):
        if _is_absent(client, name):
            yield f"{context} has no namespace {name}. Check its spelling in --namespace."
        elif _is_refused(client, name):
            yield (
                f"{context} may not list Crossplane's kinds in namespace {name}."
                " Check its spelling in --namespace, and the context's permissions."
            )


def needs_namespace(client: Client) -> bool:
    """Whether the credentials are forbidden to list namespaced custom kinds cluster-wide."""
    return _is_refused(client, namespace="")


def _is_absent(client: Client, namespace: str) -> bool:
    with suppress(KubeError):  # credentials for one namespace may not read any Namespace
        return client.within(10).find(NAMESPACE, Key("", namespace)) is None
    return False


def _is_refused(client: Client, namespace: str) -> bool:
    """Whether listing is forbidden for every namespaced custom kind in `namespace`.

    The check tries the lists, because an access review is a POST. It gives up after ten seconds.
    """
    client = client.within(10)
    refused = False
    with suppress(KubeError):
        for kind in _namespaced_kinds(client):
            try:
                next(client.pages(Query(kind, namespace, metadata_only=True, page_size=1)))
            except ApiError as error:
                refused |= error.status == 403
            else:
                return False
    return refused


def _namespaced_kinds(client: Client) -> Iterator[Kind]:
    for group, versions in discovery.groups(client).items():
        if "." in group and not group.endswith(".k8s.io"):
            with suppress(ApiError):  # an aggregated API is down
                served = discovery.kinds(client, group, versions[0])
                yield from (kind for kind, _ in served if kind.namespaced)
