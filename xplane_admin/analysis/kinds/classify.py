"""The role of a kind, from the shape of its CRD."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reconcilers.resource import meta
from reconcilers.resource.keys import Kind, Object, group_of
from reconcilers.runtime import ownership
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Generation, Role
from xplane_admin.analysis.kinds import reference_fields
from xplane_admin.analysis.kinds.kind_info import KindInfo

_CORE_GROUPS = {
    f"{name}.crossplane.io" for name in ("apiextensions", "pkg", "protection", "ops", "secrets")
}
_CORE_ROLES = {
    "CompositeResourceDefinition": Role.DEFINITION,
    "InfrastructureDefinition": Role.DEFINITION,
    "InfrastructurePublication": Role.DEFINITION,
    "ManagedResourceDefinition": Role.DEFINITION,
    "Composition": Role.COMPOSITION,
    "CompositionRevision": Role.COMPOSITION,
    "Configuration": Role.PACKAGE,
    "ConfigurationRevision": Role.PACKAGE,
    "Function": Role.PACKAGE,
    "FunctionRevision": Role.PACKAGE,
    "Provider": Role.PACKAGE,
    "ProviderRevision": Role.PACKAGE,
    "ClusterUsage": Role.USAGE,
    "Usage": Role.USAGE,
}
# The owners to look for, in order. A package comes before its revision, so that an upgrade does not
# move every resource's edge.
_OWNERS = {
    Role.MANAGED: ("Provider", "ProviderRevision"),
    Role.COMPOSITE: ("CompositeResourceDefinition", "InfrastructureDefinition"),
    Role.CLAIM: ("CompositeResourceDefinition", "InfrastructurePublication"),
}


@dataclass(frozen=True)
class _Shape:
    kind: Kind
    categories: list[str]
    owner: str
    schema: Object

    def has(self, *paths: str) -> bool:
        """Whether the schema declares all of these fields."""
        steps = ("properties." + path.replace(".", ".properties.") for path in paths)
        return all(fields.value_at(self.schema, path) is not None for path in steps)

    def has_any(self, *paths: str) -> bool:
        return any(self.has(path) for path in paths)


def _classic_claim(crd: _Shape) -> bool:
    return (
        crd.kind.namespaced
        and crd.has("spec.classRef", "spec.resourceRef")
        and crd.has_any("spec.classSelector", "status.bindingPhase")
    )


def _class(crd: _Shape) -> bool:
    return crd.has_any("specTemplate", "classRef") and not crd.has_any("spec", "status")


def _classic_managed(crd: _Shape) -> bool:
    marks = "spec.claimRef", "spec.reclaimPolicy", "status.bindingPhase"
    return crd.has("spec.providerRef") and crd.has_any(*marks)


def _classic_provider(crd: _Shape) -> bool:
    return crd.kind.kind == "Provider" and crd.has("spec.credentialsSecretRef")


def _claim(crd: _Shape) -> bool:
    generated = crd.owner in ("CompositeResourceDefinition", "InfrastructurePublication")
    return crd.kind.namespaced and (
        crd.has("spec.resourceRef", "spec.compositionRef")
        or (generated and "claim" in crd.categories)
    )


def _v2_composite(crd: _Shape) -> bool:
    return crd.has("spec.crossplane.resourceRefs") or (
        "composite" in crd.categories and (crd.has("spec.crossplane") or crd.kind.namespaced)
    )


def _legacy_composite(crd: _Shape) -> bool:
    return "composite" in crd.categories or (
        crd.has("spec.resourceRefs") and crd.has_any("spec.compositionRef", "spec.requirementRef")
    )


def _provider_config_usage(crd: _Shape) -> bool:
    return crd.has("providerConfigRef", "resourceRef") and not crd.has("spec")


def _provider_config(crd: _Shape) -> bool:
    return crd.kind.kind in ("ProviderConfig", "ClusterProviderConfig") and (
        crd.has("status.users") or _related(crd)
    )


def _managed(crd: _Shape) -> bool:
    return "managed" in crd.categories or crd.has("spec.forProvider", "spec.providerConfigRef")


def _related(crd: _Shape) -> bool:
    return "crossplane" in crd.categories or crd.kind.group.endswith(".crossplane.io")


def _handed_over(crd: _Shape) -> bool:
    """Whether a CRD that somebody labelled as ours has room for an operator's status."""
    status = fields.mapping(crd.schema, "properties.status") or crd.schema
    return bool(status.get("x-kubernetes-preserve-unknown-fields"))


def _function_input(crd: _Shape) -> bool:
    """Whether the CRD only describes a pipeline step's `input`. Crossplane installs it with the
    function, but no object of the kind is stored, and Crossplane's roles let nobody list it."""
    return crd.owner == "FunctionRevision" or crd.kind.group.endswith(".fn.crossplane.io")


# The first test that passes decides.
_RULES: list[tuple[Callable[[_Shape], bool], Role, Generation]] = [
    (lambda c: _classic_claim(c) and c.has("spec.classSelector"), Role.CLAIM, Generation.CLASSIC),
    (_classic_claim, Role.CLAIM, Generation.EARLY),
    (lambda c: _class(c) and c.kind.namespaced, Role.CLASS, Generation.EARLY),
    (_class, Role.CLASS, Generation.CLASSIC),
    (lambda c: _classic_managed(c) and c.kind.namespaced, Role.MANAGED, Generation.EARLY),
    (_classic_managed, Role.MANAGED, Generation.CLASSIC),
    (_classic_provider, Role.PROVIDER_CONFIG, Generation.CLASSIC),
    (_claim, Role.CLAIM, Generation.V1),
    (_v2_composite, Role.COMPOSITE, Generation.V2),
    (_legacy_composite, Role.COMPOSITE, Generation.V1),
    (_provider_config_usage, Role.OTHER, Generation.ANY),
    (_provider_config, Role.PROVIDER_CONFIG, Generation.ANY),
    (lambda c: _managed(c) and c.kind.namespaced, Role.MANAGED, Generation.V2),
    (_managed, Role.MANAGED, Generation.V1),
    (_related, Role.OTHER, Generation.ANY),
]


def classify(crd: Object) -> KindInfo | None:
    """What a CRD defines, or None if it has no objects that are Crossplane's or ours."""
    shape = _shape(crd)
    if shape is None or _function_input(shape):
        return None
    if shape.kind.group in _CORE_GROUPS:
        found = _CORE_ROLES.get(shape.kind.kind, Role.OTHER), Generation.ANY
    elif meta.is_ours(crd) and (
        shape.has("status.descendants", "status.observedGeneration")
        or ownership.SOURCE in meta.annotations(crd)
    ):
        found = Role.OTHER, Generation.OPERATOR  # whatever its spec happens to look like
    elif matches := [(role, generation) for test, role, generation in _RULES if test(shape)]:
        found = matches[0]
    elif meta.is_ours(crd):
        found = Role.OTHER, Generation.OPERATOR if _handed_over(shape) else Generation.ANY
    else:
        return None
    info = KindInfo(
        shape.kind,
        *found,
        core=shape.kind.group in _CORE_GROUPS,
        ours=meta.is_ours(crd),
        echoes_reconcile=found[1] is Generation.OPERATOR
        or shape.has("status.lastHandledReconcileAt"),
        owner=_owner(crd, found[0]),
    )
    if info.role is not Role.MANAGED:
        return info
    references, secrets, config_maps = reference_fields.read(shape.schema, classic=info.classic)
    stated = fields.mapping(crd, "metadata.annotations").get(meta.REFERENCES, "")
    references = reference_fields.with_stated(references, stated, namespaced=shape.kind.namespaced)
    return replace(
        info, reference_fields=references, secret_fields=secrets, config_map_fields=config_maps
    )


def _owner(crd: Object, role: Role) -> tuple[str, str, str] | None:
    owners = fields.mappings(crd, "metadata.ownerReferences")
    owners.sort(key=lambda owner: not owner.get("controller"))
    named = [(group_of(owner["apiVersion"]), owner["kind"], owner["name"]) for owner in owners]
    wanted = _OWNERS.get(role, ())
    return next(
        (o for kind in wanted for o in named if o[0] in _CORE_GROUPS and o[1] == kind), None
    )


def spec_schema(crd: Object) -> Object:
    """What `spec` may hold, in the version that `classify` chose."""
    shape = _shape(crd)
    return fields.mapping(shape and shape.schema, "properties.spec")


def is_established(crd: Object) -> bool:
    conditions = fields.mappings(crd, "status.conditions")
    return any((c.get("type"), c.get("status")) == ("Established", "True") for c in conditions)


def _shape(crd: Object) -> _Shape | None:
    versions = fields.mappings(crd, "spec.versions") or [
        {"name": fields.text(crd, "spec.version"), "served": True}
    ]
    served = [version for version in versions if version.get("served")]
    if not served:
        return None
    # Reading the stored version needs no conversion webhook, so it works when that is down.
    version = next((version for version in served if version.get("storage")), served[0])
    names = fields.mapping(crd, "spec.names")
    kind = Kind(
        fields.text(crd, "spec.group"),
        version["name"],
        names["kind"],
        names["plural"],
        namespaced=fields.text(crd, "spec.scope") != "Cluster",
    )
    schema = fields.mapping(version, "schema") or fields.mapping(crd, "spec.validation")
    return _Shape(
        kind,
        names.get("categories") or [],
        fields.text(meta.controller_of(crd), "kind"),
        fields.mapping(schema, "openAPIV3Schema"),
    )
