"""The two sides of the comparison. Each has a provider, an external system and a namespace."""

import json
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from conformance.managed import twin
from conformance.support import go, provider
from conformance.support.external import ExternalSystem
from reconcilers.kube.client import Client
from reconcilers.resource.keys import NAMESPACE, Key, Kind
from reconcilers.runtime import ownership

# Longer than any test, so that only `Pair.let_time_pass` ends it.
CREATION_GRACE = 1800

OWN = "own-namespace"
"""Stands for a side's namespace, in what a scenario writes and in what is compared."""


class Kinds(NamedTuple):
    network: Kind
    config: Kind
    usage: Kind


@dataclass
class Side:
    client: Client
    namespace: str
    scopes: dict[str, Kinds]
    external: ExternalSystem
    process: provider.Process

    def key(self, kind, name, namespace=OWN):
        return Key(self.localise(namespace) if kind.namespaced else "", name)

    def localise(self, value):
        return json.loads(json.dumps(value).replace(OWN, self.namespace))

    def generalise(self, value):
        return json.loads(json.dumps(value).replace(self.namespace, OWN))


def _scopes(cluster_network, network, legacy_config, config, cluster_config, legacy_usage, usage):
    return {
        "cluster": Kinds(cluster_network, legacy_config, legacy_usage),
        "namespaced": Kinds(network, config, usage),
        "namespaced-shared-config": Kinds(network, cluster_config, usage),
    }


_GO = _scopes(
    *(provider.CLUSTER_NETWORK, provider.NETWORK),
    *(provider.LEGACY_CONFIG, provider.CONFIG, provider.CLUSTER_CONFIG),
    *(provider.LEGACY_USAGE, provider.USAGE),
)
_OURS = _scopes(
    *twin.declare().kinds(),
    *(kind for scope in twin.PROVIDER.scopes for kind in scope.kinds),
    *(scope.usage for scope in twin.PROVIDER.scopes),
)
SCOPES = tuple(_GO)


@contextmanager
def running(client, kubeconfig):
    """Yields the Go side and ours. Neither provider does anything until it is asked to."""
    provider.install(client)
    ownership.install(client, twin.declare().crds())
    for name in ("side-go", "side-go-other", "side-ours", "side-ours-other"):
        client.create(NAMESPACE, {"metadata": {"name": name}})
    flags = ["--on-request", f"--kubeconfig={kubeconfig}", f"--creation-grace={CREATION_GRACE}s"]
    python = [sys.executable, "-m", "conformance.managed.twin_process", kubeconfig]
    with (
        ExternalSystem() as for_go,
        ExternalSystem() as for_ours,
        provider.Process([go.build(), *flags, f"--endpoint={for_go.url}"]) as in_go,
        provider.Process([*python, for_ours.url, str(CREATION_GRACE)]) as in_python,
    ):
        yield (
            Side(client, "side-go", _GO, for_go, in_go),
            Side(client, "side-ours", _OURS, for_ours, in_python),
        )
