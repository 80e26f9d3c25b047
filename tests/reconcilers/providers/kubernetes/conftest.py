import pytest

from reconcilers import Client, Key, Query
from reconcilers.kube.transport import Transport
from reconcilers.resource.keys import CRD
from reconcilers.runtime import ownership
from tests.reconcilers.providers.kubernetes.plane import CONTROLLERS, LOADED, Plane
from tests.support import eventually


@pytest.fixture(scope="package")
def worker(cluster):
    """Installs the kinds. The client may do only what the controllers declare, and add events."""
    ownership.install(cluster.client, LOADED.crds)
    rules = [
        {"apiGroups": [rule.group], "resources": list(rule.resources), "verbs": list(rule.verbs)}
        for controller in LOADED.controllers
        for rule in controller.rules
    ]
    events = {"apiGroups": ["events.k8s.io"], "resources": ["events"], "verbs": ["create", "patch"]}
    yield Client.connect(str(cluster.limited_kubeconfig([*rules, events])))
    for kind in CONTROLLERS:
        for obj in cluster.client.items(Query(kind)):
            cluster.client.patch(kind, Key.of(obj), {"metadata": {"finalizers": None}})
    for crd in LOADED.crds:
        cluster.client.delete(CRD, Key.of(crd))
    eventually(lambda: not any(cluster.client.find(CRD, Key.of(crd)) for crd in LOADED.crds))


@pytest.fixture
def writes(monkeypatch):
    """Every request of any client that could change something."""
    seen, send = [], Transport.send

    def record(self, method, path, **options):
        if method != "GET" and "dryRun" not in options["query"]:
            seen.append((method, path))
        return send(self, method, path, **options)

    monkeypatch.setattr(Transport, "send", record)
    return seen


@pytest.fixture
def plane(cluster, worker, writes):
    """A namespace of its own, whose ProviderConfig `default` leads to the same cluster."""
    plane = Plane(cluster, worker, writes, cluster.namespace())
    plane.config(kubeconfig=cluster.kubeconfig.read_text())
    return plane
