"""The reference provider works as a running controller, which the other suites rely on."""

import psutil
import pytest

from conformance.support import provider
from conformance.support.external import ExternalSystem
from reconcilers.kube.client import Query
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CORE_EVENT, Key
from reconcilers.resource.paths import dig
from tests.support import eventually
from tests.support.cluster import unique


@pytest.mark.parametrize(
    ("kind", "config_kind"),
    [(provider.CLUSTER_NETWORK, provider.LEGACY_CONFIG), (provider.NETWORK, provider.CONFIG)],
    ids=["cluster", "namespaced"],
)
def test_a_network_is_created_corrected_and_deleted(cluster, kind, config_kind):
    client, namespace, name = cluster.client, cluster.namespace(), unique("running")
    provider.install(client)
    config = provider.add_config(client, config_kind, name, ExternalSystem.token, namespace)
    key = Key(namespace if kind.namespaced else "", name)
    reference = {"name": name} | ({"kind": config_kind.kind} if kind.namespaced else {})
    network = {
        "apiVersion": kind.api_version,
        "kind": kind.kind,
        "metadata": key._asdict() | {"labels": {"test": name}},
        "spec": {"forProvider": {"size": 2}, "providerConfigRef": reference},
    }
    events = Query(CORE_EVENT, key.namespace or "default", fields=f"involvedObject.name={name}")
    with (
        ExternalSystem() as external,
        provider.ReferenceProvider(
            cluster.kubeconfig, external.url, poll=0.2, creation_grace=0, selector=f"test={name}"
        ) as running,
    ):
        client.create(kind, network)
        eventually(lambda: conditions.is_true(client.get(kind, key), conditions.READY))
        id = meta.external_name(client.get(kind, key))
        assert external.resources()[id]["owner"] == name
        eventually(lambda: dig(client.get(config_kind, Key.of(config)), "status", "users") == 1, 90)
        eventually(lambda: "CreatedExternalResource" in {e["reason"] for e in client.items(events)})

        external.drift(id, size=9)
        eventually(lambda: external.resources()[id]["size"] == 2)

        states = {each.status for each in psutil.Process(running.pid).net_connections()}
        assert psutil.CONN_ESTABLISHED in states
        assert psutil.CONN_LISTEN not in states

        client.delete(kind, key)
        eventually(lambda: client.find(kind, key) is None)
        assert id not in external.resources()
