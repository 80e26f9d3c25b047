"""The XRDs and Compositions that the tests use, in an API group of this run's own.

App (claim) ─▶ XApp ─┬▶ XStore ─▶ Network, of the reference provider
                     └▶ a resource of provider-nop
Zone (v2, cluster-scoped) ─▶ Site (v2, namespaced) ─▶ Network, ConfigMap and Deployment
"""

from conformance.support import provider
from conformance.support.given_cluster import has
from xplane_admin.testing.cluster import unique

EXTENSIONS = "apiextensions.crossplane.io"
PACKAGES = "pkg.crossplane.io/v1"
CONFIG = unique("account")
"""The name of the reference provider's configs."""

_PARAMETERS = {
    "size": {"type": "integer", "default": 1},
    "onDelete": {"type": "string", "enum": ["Delete", "Orphan"], "default": "Delete"},
    "team": {"type": "string"},
}


def head(api_version, kind, name, namespace=""):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata}


def template(name, base, patches=None, **more):
    """One composed resource of patch-and-transform. `patches` maps the XR's fields to its own."""
    copies = [
        {"type": "FromCompositeFieldPath", "fromFieldPath": source, "toFieldPath": target}
        for source, target in (patches or {}).items()
    ]
    return {"name": name, "base": base, **({"patches": copies} if copies else {}), **more}


def network_spec(kind=provider.CLUSTER_NETWORK, **parameters):
    config = {"name": CONFIG} | ({"kind": provider.CLUSTER_CONFIG.kind} if kind.namespaced else {})
    spec = {"forProvider": parameters, "providerConfigRef": config}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "spec": spec}


def network(name, namespace="", **parameters):
    """A managed resource of the reference provider that no composite owns."""
    kind = provider.NETWORK if namespace else provider.CLUSTER_NETWORK
    return network_spec(kind, **parameters) | head(kind.api_version, kind.kind, name, namespace)


def network_template(name="data", **parameters):
    patches = {"spec.size": "spec.forProvider.size", "spec.onDelete": "spec.deletionPolicy"}
    return template(name, network_spec(**parameters), patches)


class Platform:
    def __init__(self, cluster):
        self.cluster = cluster
        self.group = f"{unique('run')}.conformance.example.org"
        self.api_version = f"{self.group}/v1"
        self.function = cluster.function("function-patch-and-transform")
        self.nop_provider = cluster.package("Provider", "provider-nop")
        self.composites = ["XApp", "XStore", *(["Zone", "Site"] if cluster.is_v2 else [])]

    def install(self):
        cluster = self.cluster
        self.shop, self.billing = cluster.namespace("shop"), cluster.namespace("billing")
        definitions = [self.definition("XApp", claim="App"), self.definition("XStore")]
        compositions = [
            self.composition("XApp", self.store_template(), template("cache", self.nop_spec())),
            self.composition("XStore", network_template()),
        ]
        if cluster.is_v2:
            site = {"apiVersion": self.api_version, "kind": "Site", "spec": {}}
            definitions += [
                self.definition("Site", scope="Namespaced"),
                self.definition("Zone", scope="Cluster"),
            ]
            compositions += [
                self.composition("Site", *_site_templates()),
                self.composition(
                    "Zone", template("site", site, {"spec.team": "metadata.namespace"})
                ),
            ]
        cluster.apply(*definitions, *compositions)
        for definition in definitions:
            cluster.until(definition, has("Established"))

    def definition(self, kind, *, claim="", scope="", group=""):
        """An XRD: in Crossplane v2's API if it has a `scope`, and otherwise in v1's."""
        group, plural = group or self.group, f"{kind.lower()}s"
        schema = {"spec": {"type": "object", "properties": _PARAMETERS}}
        version = {"name": "v1", "served": True, "referenceable": True}
        version["schema"] = {"openAPIV3Schema": {"type": "object", "properties": schema}}
        spec = {"group": group, "names": {"kind": kind, "plural": plural}, "versions": [version]}
        if group == self.group:
            spec["defaultCompositionRef"] = {"name": self._default_composition(kind)}
        if claim:
            spec["claimNames"] = {"kind": claim, "plural": f"{claim.lower()}s"}
        if scope:
            spec["scope"] = scope
        api_version = f"{EXTENSIONS}/{'v2' if scope else 'v1'}"
        return head(api_version, "CompositeResourceDefinition", f"{plural}.{group}") | {
            "spec": spec
        }

    def composition(self, kind, *templates, name="", function=""):
        """A pipeline of one step. With no `name`, it is the kind's default Composition."""
        step = {
            "step": "render",
            "functionRef": {"name": function or self.function},
            "input": {
                "apiVersion": "pt.fn.crossplane.io/v1beta1",
                "kind": "Resources",
                "resources": list(templates),
            },
        }
        of = {"apiVersion": self.api_version, "kind": kind}
        spec = {"compositeTypeRef": of, "mode": "Pipeline", "pipeline": [step]}
        name = name or self._default_composition(kind)
        return head(f"{EXTENSIONS}/v1", "Composition", name) | {"spec": spec}

    def store_template(self, composition=None):
        spec = {"compositionRef": {"name": composition["metadata"]["name"]}} if composition else {}
        passed = {f"spec.{name}": f"spec.{name}" for name in ("size", "onDelete")}
        store = {"apiVersion": self.api_version, "kind": "XStore", "spec": spec}
        return template("store", store, passed)

    def app(self, prefix, namespace="", *, composition=None, **spec):
        """A claim. The names of all that is below it start with its own."""
        if composition:
            spec["compositionRef"] = {"name": composition["metadata"]["name"]}
        return self.make("App", prefix, namespace or self.shop, **spec)

    def make(self, kind, prefix, namespace="", **spec):
        return head(self.api_version, kind, unique(prefix), namespace) | {"spec": spec}

    def nop_spec(self):
        ready = {"conditionType": "Ready", "conditionStatus": "True", "time": "0s"}
        spec = {"forProvider": {"conditionAfter": [ready | {"conditionReason": "Available"}]}}
        kind = self.cluster.nop
        return {"apiVersion": kind.api_version, "kind": kind.kind, "spec": spec}

    def nop(self, prefix):
        return self.nop_spec() | {"metadata": {"name": unique(prefix)}}

    def ready(self, *objects):
        """Waits until each is Ready and Synced."""
        for obj in objects:
            self.cluster.until(obj, has("Ready", "Synced"))

    def tree(self, obj):
        """The live object and all that it binds or composes, parents first, by Crossplane's own
        references."""
        live = self.cluster.get(obj)
        spec = live.get("spec", {})
        references = spec.get("crossplane", spec).get("resourceRefs") or []
        found = [live]
        for reference in [spec["resourceRef"]] if "resourceRef" in spec else references:
            namespace = reference.get("namespace") or live["metadata"].get("namespace", "")
            namespace = namespace if self.cluster.kind_of(reference).namespaced else ""
            child = head(reference["apiVersion"], reference["kind"], reference["name"], namespace)
            found += self.tree(child)
        return found

    def below(self, obj, kind):
        """The one object of that kind in the tree."""
        [found] = [each for each in self.tree(obj) if each["kind"] == kind]
        return found

    def revision_of(self, claim):
        return self.below(claim, "XApp")["spec"]["compositionRevisionRef"]["name"]

    def workloads(self):
        """Every claim, composite and Network of this run, and what the composites compose."""
        kinds = [(self.api_version, kind) for kind in ("App", *self.composites)]
        kinds += [(k.api_version, k.kind) for k in (provider.CLUSTER_NETWORK, provider.NETWORK)]
        found = [obj for kind in kinds for obj in self.cluster.items(*kind)]
        nop = self.cluster.nop
        for kind in ((nop.api_version, nop.kind), ("v1", "ConfigMap"), ("apps/v1", "Deployment")):
            found += filter(self._is_composed, self.cluster.items(*kind, labels=_COMPOSED))
        return found

    def _is_composed(self, obj):
        owners = obj["metadata"].get("ownerReferences", [])
        return any(owner["apiVersion"] == self.api_version for owner in owners)

    def _default_composition(self, kind):
        return f"{kind.lower()}.{self.group}"


_COMPOSED = "crossplane.io/composite"


def _site_templates():
    labels = {"labels": {"app": "site"}}
    pod = {"metadata": labels, "spec": {"containers": [{"name": "site", "image": "never-pulled"}]}}
    workload = {"replicas": 0, "selector": {"matchLabels": labels["labels"]}, "template": pod}
    unchecked = {"readinessChecks": [{"type": "None"}]}
    return [
        template("data", network_spec(provider.NETWORK), {"spec.size": "spec.forProvider.size"}),
        template("settings", {"apiVersion": "v1", "kind": "ConfigMap"}, **unchecked),
        template(
            "pods", {"apiVersion": "apps/v1", "kind": "Deployment", "spec": workload}, **unchecked
        ),
    ]
