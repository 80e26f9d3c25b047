"""The provider's controllers, run a pass at a time against the shared cluster."""

import math

from reconcilers import Key, Query, kind_of
from reconcilers.kube.events import Recorder
from reconcilers.providers.kubernetes import OBJECT
from reconcilers.resource import conditions
from reconcilers.resource.keys import EVENT, SECRET
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import ReconcileContext
from tests.support import eventually
from tests.support.cluster import unique

LOADED = plugins.load(["kubernetes"])
CLUSTER_OBJECT, NAMESPACED_OBJECT = OBJECT.kinds()
CONTROLLERS = {controller.query.kind: controller for controller in LOADED.controllers}


def config_map(name="made", /, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def secret(name="made", /, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def target(obj, **more):
    named = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "name": obj["metadata"]["name"]}
    return named | more


class Plane:
    """Objects are passed around as the manifests that made them. `worker` runs the passes."""

    def __init__(self, cluster, worker, writes, namespace):
        self.client = cluster.client
        self.worker = worker
        self.writes = writes
        self.namespace = namespace
        self._kinds = {}

    def address(self, obj):
        """As kubectl would have it, with this namespace as the default."""
        name = obj["apiVersion"], obj["kind"]
        kind = self._kinds.get(name) or eventually(lambda: kind_of(self.client, *name))
        self._kinds[name] = kind
        namespace = obj["metadata"].get("namespace", self.namespace) if kind.namespaced else ""
        return kind, Key(namespace, obj["metadata"]["name"])

    def add(self, obj):
        kind, key = self.address(obj)
        self.client.create(kind, obj | {"metadata": obj["metadata"] | key._asdict()}, strict=True)
        return obj

    def get(self, obj):
        return self.client.find(*self.address(obj))

    def patch(self, obj, **patch):
        self.client.patch(*self.address(obj), patch)

    def delete(self, obj):
        self.client.delete(*self.address(obj))

    def config(self, name="default", *, kubeconfig=None, **spec):
        if kubeconfig:
            self.add(secret(f"{name}-config", kubeconfig=kubeconfig))
            reference = {"name": f"{name}-config", "key": "kubeconfig"}
            spec["credentials"] = {"source": "Secret", "secretRef": reference}
        head = {"apiVersion": NAMESPACED_OBJECT.api_version, "kind": "ProviderConfig"}
        return self.add(head | {"metadata": {"name": name}, "spec": spec})

    def object(self, manifest, *, config="default", forProvider=(), **spec):
        spec["providerConfigRef"] = {"kind": "ProviderConfig", "name": config}
        spec["forProvider"] = {"manifest": manifest, **dict(forProvider)}
        head = {"apiVersion": NAMESPACED_OBJECT.api_version, "kind": "Object"}
        return self.add(head | {"metadata": {"name": unique("object")}, "spec": spec})

    def run(self, obj):
        kind, key = self.address(obj)
        events = Recorder(self.worker, kind.name)
        return CONTROLLERS[kind].reconcile(
            ReconcileContext(key, self.worker, events, lambda: math.inf)
        )

    def settle(self, *objects):
        """Passes, until a round of them changes nothing. Returns the last outcome."""
        for _ in range(10):
            before = len(self.writes)
            outcomes = [self.run(obj) for obj in objects]
            if all("/events" in path for _, path in self.writes[before:]):
                return outcomes[-1]
        raise AssertionError(f"never stops writing: {self.writes[-4:]}")

    def condition(self, obj, type):
        return conditions.find(self.get(obj), type)

    def is_ready(self, obj):
        return all(conditions.is_true(self.get(obj), type) for type in ("Ready", "Synced"))

    def error(self, obj):
        self.run(obj)
        synced = self.condition(obj, "Synced")
        assert synced["status"] == "False"
        return synced["message"]

    def events(self):
        return list(self.client.items(Query(EVENT, self.namespace)))

    def secret_data(self, name):
        return self.client.get(SECRET, Key(self.namespace, name)).get("data")
