"""What one test works with: objects of its own, the external system and the console's REST API."""

from contextlib import ExitStack
from typing import NamedTuple

from conformance.support import provider
from conformance.support.external import ExternalSystem
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import SECRET, Key, Kind
from tests.mirror import rows
from tests.support import eventually
from tests.support.api import Api
from tests.support.cluster import SharedCluster, unique
from xplane_admin.analysis.ids import resource_id

SCOPES = ["cluster-scoped", "namespaced"]
PATIENCE = 90

CLUSTER_STACK = Kind("legacy.example.org", "v1", "Stack", "stacks")
STACK = Kind("modern.example.org", "v1", "Stack", "stacks", namespaced=True)
COMPOSITE_CRDS = [
    rows.crd("Stack", group=kind.group, namespaced=kind.namespaced, categories=["composite"])
    for kind in (CLUSTER_STACK, STACK)
]

POLLED = {meta.POLL_INTERVAL: "1s"}
"""The annotations of a Network that is checked for drift. The others are left alone once ready."""

_RUN_BY = "example.org/run-by"


def until(check):
    __tracebackhide__ = True
    return eventually(check, PATIENCE, interval=0.4)


def next_second():
    """Waits for the clock, so that what follows gets a later timestamp than what came before."""
    now = meta.timestamp()
    until(lambda: meta.timestamp() > now)


class Installation(NamedTuple):
    cluster: SharedCluster
    external: ExternalSystem
    api: Api

    def provider(self, label, **options):
        """A provider process for the Networks with that label, or for those with none."""
        selector = f"{_RUN_BY}={label}" if label else f"!{_RUN_BY}"
        usual = {"poll": 3600, "creation_grace": 0, "backoff": (0.2, 2), "selector": selector}
        kubeconfig = self.cluster.kubeconfig
        return provider.ReferenceProvider(kubeconfig, self.external.url, **usual | options)


class Site(ExitStack):
    def __init__(self, installation, scope):
        super().__init__()
        self._installation = installation
        self.cluster, self.external, self.api = installation
        self.client = self.cluster.client
        self.is_namespaced = scope == "namespaced"
        self.namespace = self.cluster.namespace()
        self._labels = {}

    def own_provider(self, **options):
        """Starts a process that the test may stop. It runs the Networks that are made from now."""
        self._labels = {_RUN_BY: self.namespace}
        return self.enter_context(self._installation.provider(self.namespace, **options))

    def network(self, *, annotations=None, labels=None, parameters=None, **spec):
        """A Network that is yet to be created."""
        kind = provider.NETWORK if self.is_namespaced else provider.CLUSTER_NETWORK
        metadata = {"annotations": dict(annotations or {}), "labels": self._labels | (labels or {})}
        spec["forProvider"] = {"size": 1, "tier": "standard"} | (parameters or {})
        return Network(self, kind, unique(self.namespace), metadata, spec=spec)

    def ready_network(self, **options):
        network = self.network(**options).create()
        network.until("healthy")
        return network

    def imported_network(self, *, annotations=None, **options):
        """A Network, yet to be created, that names an external resource which somebody made.

        It comes with its finalizer. The reconcile that adds one loses what it has observed, which
        leaves the Network unready until the next poll.
        """
        named = {meta.EXTERNAL_NAME: self.external.put()}
        network = self.network(annotations=named | (annotations or {}), **options)
        network.manifest["metadata"]["finalizers"] = ["finalizer.managedresource.crossplane.io"]
        return network

    def stack(self, *networks):
        """Creates a ready composite resource, and these Networks as its composed resources."""
        refs = {"resourceRefs": [rows.ref(network.manifest) for network in networks]}
        kind, spec = (STACK, {"crossplane": refs}) if self.is_namespaced else (CLUSTER_STACK, refs)
        status = {"conditions": rows.READY}
        stack = Handle(self, kind, unique("stack"), spec=spec, status=status).create()
        for network in networks:
            meta.set_controller(network.manifest, stack.live())
            network.create()
        return stack

    def config(self):
        """A ProviderConfig and its Secret, both yet to be created."""
        kind = provider.CONFIG if self.is_namespaced else provider.LEGACY_CONFIG
        secret = Handle(self, SECRET, unique("token"), stringData={"token": self.external.token})
        ref = {"namespace": self.namespace, "name": secret.name, "key": "token"}
        spec = {"credentials": {"source": "Secret", "secretRef": ref}}
        return Handle(self, kind, unique("config"), spec=spec), secret

    def config_ref(self, config):
        return {"name": config.name} | ({"kind": "ProviderConfig"} if self.is_namespaced else {})

    def secret(self, **fields):
        return Handle(self, SECRET, unique("secret"), **fields)

    def secret_ref(self, secret):
        return {"name": secret.name} | ({} if self.is_namespaced else {"namespace": self.namespace})

    def outcomes(self, action):
        """Waits for the action to end, and gives each target's outcome by its name."""
        until(lambda: self.api.get(f"actions/{action['id']}/")["state"] == "done")
        return {target["name"]: target["outcome"] for target in self.targets(action)}

    def targets(self, action):
        return self.api.get(f"actions/{action['id']}/")["targets"]

    def problem_of(self, code, *members):
        """Waits for one problem that has all of these members, and returns it."""

        def find():
            for problem in self.api.get("problems/", page_size=100)["results"]:
                if problem["code"] == code:
                    found = self.api.get("resources/", problem=problem["id"], page_size=100)
                    if {one.id for one in members} <= {row["id"] for row in found["results"]}:
                        return problem
            return None

        return until(find)


class Handle:
    """One object, in the cluster and in the console."""

    def __init__(self, site, kind, name, metadata=None, **fields):
        self.site, self.kind, self.name = site, kind, name
        self.key = Key(site.namespace if kind.namespaced else "", name)
        self.id = str(resource_id(site.cluster.context, kind.group, kind.kind, *self.key))
        place = {"namespace": site.namespace} if kind.namespaced else {}
        metadata = {"name": name} | place | (metadata or {})
        self.manifest = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata}
        self.manifest |= fields

    def create(self):
        self.uid = self.site.client.create(self.kind, self.manifest)["metadata"]["uid"]
        return self

    def live(self):
        return self.site.client.find(self.kind, self.key)

    def patch(self, **patch):
        self.site.client.patch(self.kind, self.key, patch)

    def annotate(self, name, value):
        self.patch(metadata={"annotations": {name: value}})

    def delete(self):
        self.site.client.delete(self.kind, self.key)

    def get(self, route="", **parameters):
        return self.site.api.get(f"resources/{self.id}/{route}", **parameters)

    def post(self, route, **body):
        return self.site.api.post(f"resources/{self.id}/{route}", **body)

    def until(self, health, code=None, *, saying="", at=None, of="health"):
        """Waits for the console to show that health and cause, and returns the cause. The cause
        must point at the object `at`, by default this one."""
        __tracebackhide__ = True

        def check():
            row = self.get()
            cause = row["cause"] or {}
            assert (row[of], cause.get("code")) == (health, code), (cause, row["conditions"])
            assert not code or saying in cause["message"], cause
            assert not code or cause["resource"] == (at or self).id, cause
            return row

        return until(check)["cause"]

    def until_gone(self):
        until(lambda: self.site.api.request("GET", f"resources/{self.id}/").status == 404)
        assert self.live() is None

    def confirm_deletion(self, preview):
        body = {"confirm": preview["name"], "uid": preview["uid"], "base": preview["base"]}
        assert self.post("delete/", **body)["outcome"] == "applied"


class Network(Handle):
    def fail(self, verb, message):
        self.site.external.fail(self.name, verb, message)

    def clear(self):
        self.site.external.clear(self.name)

    def calls(self, verb=None):
        return self.site.external.calls(self.name, verb)

    def made(self):
        """The ids of the external resources that were created for it, and still exist."""
        return [id for id, it in self.site.external.resources().items() if it["owner"] == self.name]

    def external_name(self):
        return meta.external_name(self.live())

    def until_size(self, size):
        id = self.external_name()
        until(lambda: self.site.external.resources()[id]["size"] == size)

    def until_provider_reports(self, reason):
        """Waits until a reconcile of the current generation has ended with that reason."""

        def check():
            obj = self.live()
            synced = conditions.find(obj, conditions.SYNCED)
            is_current = synced.get("observedGeneration") == obj["metadata"]["generation"]
            return is_current and synced["reason"] == reason

        until(check)

    def until_called_again(self, verb, times=2):
        """Waits for more calls. After two, a whole reconcile has run since the wait began."""
        wanted = len(self.calls(verb)) + times
        until(lambda: len(self.calls(verb)) >= wanted)

    def until_event(self, reason):
        def find():
            return next((e for e in self.get("events/")["results"] if e["reason"] == reason), None)

        return until(find)
