"""A cluster with whatever composes on it: a real Crossplane, or xplane-admin's controllers."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from conformance.composition.cache import Cache
from conformance.composition.manifests import NAMESPACE, manifest
from reconcilers.composition.kinds import AGGREGATE, XRD
from reconcilers.kube import discovery
from reconcilers.kube.client import Client, path
from reconcilers.kube.errors import ApiError
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, Key
from tests.support import eventually

PATIENCE = 120
"""Seconds. Crossplane retries after up to 60 s, and Kubernetes notices a new kind within 30 s."""

OURS = "xplane-admin"
FUNCTIONS = ("function-patch-and-transform", "function-auto-ready")
HOLD = "cases.xplane-admin.dev/hold"
"""The finalizer with which a case keeps an object, as a provider's finalizer would."""

_BUILT_IN = {
    "": ["configmaps", "secrets", "serviceaccounts", "services"],
    "apps": ["deployments"],
    "networking.k8s.io": ["ingresses"],
    "rbac.authorization.k8s.io": ["roles"],
}


def wait(check):
    return eventually(check, PATIENCE, interval=0.1)


@dataclass
class Engine:
    """`client` is an admin's. An `obj` argument needs only its `apiVersion`, `kind` and name."""

    client: Client
    name: str
    """`OURS`, or Crossplane's major version: `v1` or `v2`."""
    functions: dict
    """The name of the Function for each of `FUNCTIONS`."""
    notice_new_kinds: Callable = lambda: None
    """Saves the wait for the garbage collector to discover new kinds, where that is possible."""
    _kinds: dict = field(default_factory=dict)
    _installed: dict = field(default_factory=dict)

    def __post_init__(self):
        self._cache = Cache(self.client)

    def close(self):
        self._cache.close()

    def kind_of(self, obj):
        """The object's kind, or None if the cluster does not serve it."""
        key = obj["apiVersion"], obj["kind"]
        if not self._kinds.get(key):
            self._kinds[key] = discovery.kind_of(self.client, *key)
        return self._kinds[key]

    def find(self, obj):
        kind = self.kind_of(obj)
        return kind and self.client.find(kind, Key.of(obj))

    def peek(self, obj):
        """Like `find`, but the answer may be a moment old, and mostly costs no request."""
        kind, key = self.kind_of(obj), Key.of(obj)
        if not kind or kind == CRD or key.namespace not in ("", NAMESPACE):
            return self.find(obj)
        return self._cache.objects(kind).get(key)

    def labelled(self, type_, labels):
        """The objects of that `apiVersion` and `kind` with those labels, as `peek` gives them."""
        found = list(self._cache.objects(self.kind_of(type_)).values())
        return [obj for obj in found if meta.has_labels(obj, labels)]

    def apply(self, obj, **options):
        kind = wait(lambda: self.kind_of(obj))
        return self.client.apply(kind, obj, manager="cases", **options)

    def patch(self, obj, patch):
        return self.client.patch(self.kind_of(obj), Key.of(obj), patch)

    def patch_status(self, obj, patch):
        """Sends a map as a merge patch, and a list as a JSON patch."""
        where = f"{path(self.kind_of(obj), Key.of(obj))}/status"
        style = "json" if isinstance(patch, list) else "merge"
        content_type = f"application/{style}-patch+json"
        return self.client.request("PATCH", where, body=patch, content_type=content_type)

    def delete(self, obj, propagation="Background"):
        self.client.delete(self.kind_of(obj), Key.of(obj), propagation=propagation)

    def set_hold(self, obj, *, present):
        def attempt():
            live = self.find(obj)
            others = [name for name in meta.finalizers(live) if name != HOLD]
            version = live["metadata"]["resourceVersion"]
            finalizers = [*others, HOLD] if present else others
            metadata = {"finalizers": finalizers, "resourceVersion": version}
            return self.patch(obj, {"metadata": metadata})

        eventually(attempt, PATIENCE, ignoring=[ApiError])

    def install(self, definitions):
        """Applies CRDs and XRDs, lets the engine use their groups, and waits until they work."""
        new = {(it["kind"], Key.of(it)): it for it in definitions}
        new = {key: it for key, it in new.items() if key not in self._installed}
        self.apply(manifest("v1", "Namespace", NAMESPACE))
        self._installed |= new
        self.apply(self._role())
        for definition in new.values():
            self.apply(definition)
        for definition in new.values():
            wait(lambda definition=definition: self._is_served(definition))
        self.notice_new_kinds()

    def installed(self, kind):
        return [it for it in self._installed.values() if kind.matches(it)]

    def uninstall(self):
        """Removes what `install` applied. The namespace stays, for the next run."""
        for kind in (XRD, CRD):
            self.remove(self.installed(kind))
        self.delete(self._role())

    def remove(self, objects):
        """Deletes objects, even paused or held ones, and waits until they are gone."""

        def are_gone():
            left = [live for obj in objects if (live := self.peek(obj))]
            for live in left:
                with suppress(ApiError):  # it has just gone or changed, or a Usage protects it
                    self._start_removing(live)
            assert not left, f"cannot remove {[meta.describe(live) for live in left]}"
            return True

        wait(are_gone)

    def _start_removing(self, live):
        if meta.is_paused(live):
            self.patch(live, {"metadata": {"annotations": {meta.PAUSED: None}}})
        elif HOLD in meta.finalizers(live):
            others = [name for name in meta.finalizers(live) if name != HOLD]
            version = live["metadata"]["resourceVersion"]
            self.patch(live, {"metadata": {"finalizers": others, "resourceVersion": version}})
        elif not meta.is_deleting(live):
            self.delete(live)

    def _role(self):
        groups = {it["spec"]["group"]: ["*"] for it in self._installed.values()}
        rules = [
            {"apiGroups": [group], "resources": resources, "verbs": ["*"]}
            for group, resources in (_BUILT_IN | groups).items()
        ]
        role = "rbac.authorization.k8s.io/v1", "ClusterRole", "composition-cases"
        return manifest(*role, labels={AGGREGATE: "true"}, rules=rules)

    def _is_served(self, definition):
        live = self.find(definition)
        for wanted in ["Established", *(["Offered"] if "claimNames" in live["spec"] else [])]:
            assert conditions.is_true(live, wanted), (meta.describe(live), live.get("status"))
        return True
