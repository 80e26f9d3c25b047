"""The running control plane, as the tests of composition use it."""

from reconcilers.composition.kinds import AGGREGATE, XRD
from reconcilers.kube.client import Query
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, Key, Kind
from tests.support import eventually
from tests.support.cluster import ROLE
from xplane_admin.testing.cluster import unique

PLUG_INS = ["composition", "kubernetes", "sql"]
_ADMISSION = [
    Kind("admissionregistration.k8s.io", "v1", name, plural)
    for name, plural in (
        ("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"),
        ("ValidatingAdmissionPolicy", "validatingadmissionpolicies"),
    )
]


def xrd(group, kind, *, claim=None, api="v1", schema=None, **spec):
    """With no `schema`, its spec takes anything."""
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    root = schema or {"type": "object", "properties": {"spec": anything, "status": anything}}
    version = {"name": "v1", "served": True, "referenceable": True}
    return {
        "apiVersion": f"{XRD.group}/{api}",
        "kind": XRD.kind,
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            **({"claimNames": {"kind": claim, "plural": f"{claim.lower()}s"}} if claim else {}),
            "versions": [version | {"schema": {"openAPIV3Schema": root}}],
            **spec,
        },
    }


class Plane:
    """`client` is the admin's. Tests share the plane, so each uses an API group of its own."""

    def __init__(self, cluster, loaded):
        self.cluster = cluster
        self.client = cluster.client
        self.loaded = loaded
        self.dispatcher = None
        self._roles = []

    def allow(self, group, *resources):
        """Lets the controllers define or compose these or, with none, the whole group."""
        rule = {"apiGroups": [group], "resources": list(resources or ["*"]), "verbs": ["*"]}
        metadata = {"name": unique("composable"), "labels": {AGGREGATE: "true"}}
        self._roles.append(self.client.create(ROLE, {"metadata": metadata, "rules": [rule]}))

        def is_aggregated():
            roles = [r for r in self.client.items(Query(ROLE)) if "aggregationRule" in r]
            ours = [r for r in roles if r["metadata"]["name"].endswith(":composed")]
            return ours and all(rule in (role["rules"] or []) for role in ours)

        eventually(is_aggregated)

    def define(self, *xrds):
        """Applies XRDs, grants their groups, and waits until their controllers run."""
        for group in {each["spec"]["group"] for each in xrds}:
            self.allow(group)
        for each in xrds:
            self.apply(each)
        for each in xrds:
            spec = each["spec"]
            self.until(each, "Offered" if "claimNames" in spec else "Established")
            for names in filter(None, (spec["names"], spec.get("claimNames"))):
                name = f"{names['plural']}.{spec['group']}"
                eventually(lambda name=name: name in self.running())

    def running(self):
        return self.dispatcher.status()["controllers"]

    def apply(self, obj):
        return self.client.apply(self.cluster.kind_of(obj), obj, manager="tests", strict=True)

    def find(self, obj):
        """As it is now, or None."""
        return self.client.find(self.cluster.kind_of(obj), Key.of(obj))

    def patch(self, obj, patch):
        return self.client.patch(self.cluster.kind_of(obj), Key.of(obj), patch)

    def delete(self, obj, **options):
        self.client.delete(self.cluster.kind_of(obj), Key.of(obj), **options)

    def until(self, obj, type, status="True", saying=""):
        """Waits for a condition whose message holds `saying`, and returns the object."""

        def check():
            found = self.find(obj)
            assert found, f"there is no {meta.describe(obj)}"
            condition = conditions.find(found, type)
            assert condition.get("status") == status, found.get("status")
            assert saying in condition.get("message", ""), condition
            return found

        return eventually(check)

    def until_gone(self, obj):
        def check():
            found = self.find(obj)
            assert not found, found
            return True

        eventually(check)

    def clean_up(self):
        """For when the controllers have stopped. Other tests install CRDs of the same names."""
        for kind in _ADMISSION:
            for obj in self.client.items(Query(kind)):
                if meta.is_ours(obj):
                    self.client.delete(kind, Key.of(obj))
        for role in self._roles:
            self.client.delete(ROLE, Key.of(role))
        fixed = {Key.of(crd) for crd in self.loaded.crds}

        def remove_the_rest():
            ours = self.client.items(Query(CRD, labels=f"{meta.MANAGED_BY}={meta.MANAGER}"))
            left = [
                c for c in ours if Key.of(c) in fixed or XRD.matches(meta.controller_of(c) or {})
            ]
            for crd in left:
                self.cluster.remove(crd)
            return not left

        eventually(remove_the_rest, 90, interval=0.2)
