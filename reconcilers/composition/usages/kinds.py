"""The three kinds of Usage, and their CRDs."""

from reconcilers.resource import crds
from reconcilers.resource.crds import Column, Name, NameRef
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.schema import Model

USAGE = Kind("protection.crossplane.io", "v1beta1", "Usage", "usages", namespaced=True)
CLUSTER_USAGE = Kind("protection.crossplane.io", "v1beta1", "ClusterUsage", "clusterusages")
LEGACY_USAGE = Kind("apiextensions.crossplane.io", "v1beta1", "Usage", "usages")
ALL = (USAGE, CLUSTER_USAGE, LEGACY_USAGE)

DETAILS = "crossplane.io/usage-details"


class _Selector(Model):
    match_labels: dict[str, str] | None = None
    match_controller_ref: bool | None = None
    """Only objects that have the same controller as the Usage."""


class _End(Model):
    api_version: Name
    kind: Name
    resource_ref: NameRef | None = None
    resource_selector: _Selector | None = None
    """Resolved once, to the first match, which is saved as resourceRef."""


class _Spec(Model):
    of: _End
    """The object that may not be deleted."""
    by: _End | None = None
    """The object that needs it. The Usage is deleted along with this one."""
    reason: str | None = None
    """Shown to whoever tries to delete the object."""
    replay_deletion: bool | None = None
    """Once the last Usage is gone, delete the object if it was waiting to be deleted."""


def crd(kind: Kind) -> Object:
    built = crds.build(
        kind,
        description="Blocks the deletion of an object, for a reason or while another exists.",
        properties={"spec": _spec(kind), "status": crds.status(bindable=False)},
        required=["spec"],
        columns=[
            Column("DETAILS", ".metadata.annotations." + DETAILS.replace(".", r"\.")),
            crds.READY_COLUMN,
        ],
    )
    if kind == LEGACY_USAGE:
        versions = built["spec"]["versions"]
        versions.append(versions[0] | {"name": "v1alpha1", "storage": False})
    return built


def _spec(kind: Kind) -> Object:
    spec = crds.fields("What is used, and by what or why.", _Spec)
    for end in ("of", "by"):
        named = "has(self.resourceRef) || has(self.resourceSelector)"
        _require(spec["properties"][end], named, "give a resourceRef or a resourceSelector")
    _require(spec, "has(self.by) || has(self.reason)", "give spec.by or spec.reason")
    if kind.namespaced:
        for way in ("resourceRef", "resourceSelector"):
            spec["properties"]["of"]["properties"][way]["properties"]["namespace"] = {
                "type": "string",
                "description": "By default the Usage's own.",
            }
            local = f"!has(self.of.{way}) || !has(self.of.{way}.__namespace__)"
            _require(spec, f"has(self.by) || {local}", "a namespace in spec.of needs spec.by")
    return spec


def _require(schema: Object, rule: str, message: str) -> None:
    schema.setdefault("x-kubernetes-validations", []).append({"rule": rule, "message": message})
