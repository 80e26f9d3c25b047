import pytest

from reconcilers import Client
from reconcilers.kube.transport import Transport
from reconcilers.runtime import ownership
from tests.reconcilers.providers.kubernetes.plane import LOADED, Plane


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
    cluster.uninstall(*LOADED.crds)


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
