"""Small composites for the tests of the two reconcilers, and a way to run them by hand."""

import time

from reconcilers.composition import revisions
from reconcilers.composition.claim import reconciler
from reconcilers.composition.composite import reconciler as composites
from reconcilers.composition.kinds import REVISION
from reconcilers.composition.xrd.crds import generated
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube.client import Query
from reconcilers.kube.events import Recorder
from reconcilers.resource import meta
from reconcilers.resource.keys import CONFIG_MAP, EVENT, SECRET, Key
from reconcilers.runtime.controller import ReconcileContext
from tests.support import eventually
from xplane_admin.testing.cluster import unique


def instance(kind, namespace="", name="", **spec):
    metadata = {"name": name or unique(kind.kind.lower())}
    metadata |= {"namespace": namespace} if kind.namespaced else {}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec}


def config_map(namespace, name="", **data):
    metadata = {"namespace": namespace} | ({"name": name} if name else {})
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def template(name, base, *patches, **more):
    ready = {"readinessChecks": [{"type": "None"}]}
    return {"name": name, "base": base, "patches": list(patches)} | ready | more


def down(source, target=None, **more):
    return {"fromFieldPath": source, "toFieldPath": target or source} | more


def up(source, target):
    return down(source, target, type="ToCompositeFieldPath")


def compose(plane, kind, *templates, name="", labels=None, **spec):
    """Applies a Composition, and returns its name once it has its revision."""
    name = name or unique("recipe")
    spec |= {"compositeTypeRef": {"apiVersion": kind.api_version, "kind": kind.kind}}
    composition = plane.apply(
        {
            "apiVersion": REVISION.api_version,
            "kind": "Composition",
            "metadata": {"name": name, "labels": labels or {}},
            "spec": spec | ({"resources": list(templates)} if templates else {}),
        }
    )
    eventually(lambda: plane.find(revisions.revision_of(composition)))
    return name


def maps_in(plane, namespace):
    """By the names that the Composition gives them."""
    found = plane.client.items(Query(CONFIG_MAP, namespace, labels="crossplane.io/composite"))
    named = [(meta.annotations(m)["crossplane.io/composition-resource-name"], m) for m in found]
    assert len(dict(named)) == len(named), "a composed resource was made twice"
    return dict(named)


def secret_of(plane, owner):
    reference = plane.find(owner)["spec"]["writeConnectionSecretToRef"]
    namespace = reference.get("namespace") or owner["metadata"]["namespace"]
    return plane.client.find(SECRET, Key(namespace, reference["name"]))


def notes_on(plane, obj):
    query = Query(EVENT, fields=f"regarding.uid={plane.find(obj)['metadata']['uid']}")
    return [event["note"] for event in plane.client.items(query)]


class ByHand:
    """An XRD's kinds without the XRD, so that no reconcile runs unless a test asks for it."""

    def __init__(self, plane, xrd):
        self.plane = plane
        self.definition = definition = Definition(xrd)
        self.composite, self.claim = definition.composite, definition.claim
        self.crds = [generated.composite_crd(definition)]
        self.crds += [generated.claim_crd(definition)] if self.claim else []

    def having(self, **spec):
        xrd = self.definition.xrd
        return ByHand(self.plane, xrd | {"spec": xrd["spec"] | spec})

    def run(self, obj, client=None):
        """One reconcile, and its outcome."""
        module = composites if self.composite.matches(obj) else reconciler
        controller = module.controller(self.definition)
        client, end = client or self.plane.client, time.monotonic() + 60
        events = Recorder(client, controller.name)
        return controller.reconcile(ReconcileContext(Key.of(obj), client, events, lambda: end))

    def settle(self, obj, client=None):
        """Runs it and, if it is a claim, its composite, until both have had their say."""
        for _ in range(3):
            self.run(obj, client)
            if self.claim and self.claim.matches(obj) and (composite := self.composite_of(obj)):
                self.run(composite, client)
        return self.plane.find(obj)

    def composite_of(self, claim):
        reference = (self.plane.find(claim) or {"spec": {}})["spec"].get("resourceRef")
        return reference and self.plane.client.find(self.composite, Key("", reference["name"]))
