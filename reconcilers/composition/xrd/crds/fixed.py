"""The CRDs of XRDs, Compositions, their revisions, Functions and EnvironmentConfigs."""

import copy

from reconcilers.composition import kinds
from reconcilers.composition.xrd.crds import fields
from reconcilers.composition.xrd.definition import LEGACY
from reconcilers.composition.xrd.pruning import EMBEDDED
from reconcilers.resource import crds, schema
from reconcilers.resource.crds import Column
from reconcilers.resource.keys import Object

_RULES = "x-kubernetes-validations"
_COMPOSED_TYPE = [
    Column("XR-KIND", ".spec.compositeTypeRef.kind"),
    Column("XR-APIVERSION", ".spec.compositeTypeRef.apiVersion"),
]
_OFFERED = (
    "has(oldSelf.status) && has(oldSelf.status.controllers) && has(oldSelf.spec.claimNames)"
    " && has(oldSelf.status.controllers.compositeResourceClaimType)"
)


def build() -> list[Object]:
    return [_definition(), _composition(), _revision(), _function(), _environment_config()]


def _definition() -> Object:
    spec = crds.fields("The kinds to define.", fields.DefinitionSpec)
    for name in ("group", "names", "scope", "enforcedCompositionRef"):
        _freeze(spec, name)
    spec["properties"]["scope"]["default"] = LEGACY
    spec[_RULES] = [
        _rule(f"self.scope == '{LEGACY}' || !has(self.{name})", f"{name} needs scope {LEGACY}")
        for name in ("claimNames", "connectionSecretKeys")
    ]
    controllers = crds.fields("The kinds that are being reconciled.", fields.Controllers)
    crd = crds.build(
        kinds.XRD,
        description="Defines a kind of composite resource, and perhaps a claim for it.",
        properties={"spec": spec, "status": crds.status(bindable=False, controllers=controllers)},
        required=["spec"],
        # Until then they may be corrected. Afterwards, claims would be left with no controller.
        rules=[
            _rule(
                f"!({_OFFERED})"
                " || has(self.spec.claimNames) && self.spec.claimNames == oldSelf.spec.claimNames",
                "spec.claimNames cannot change once the claim is offered",
            )
        ],
        columns=[_condition("Established"), _condition("Offered")],
    )
    crd["spec"]["names"]["shortNames"] = ["xrd", "xrds"]
    # A default is filled in by the version that is written to, and stored, so it reads the same in
    # both. Nothing else differs, so any XRD can be edited as v2, which kubectl prefers.
    v2 = _also_serve(crd, "v2")
    v2["properties"]["spec"]["properties"]["scope"]["default"] = "Namespaced"
    return crd


def _composition() -> Object:
    # The name is the value of a label on each revision.
    metadata = {"type": "object", "properties": {"name": {"type": "string", "maxLength": 63}}}
    crd = crds.build(
        kinds.COMPOSITION,
        description="Says which resources one kind of composite is made of.",
        properties={"metadata": metadata, "spec": _composition_spec()},
        required=["spec"],
        columns=_COMPOSED_TYPE,
    )
    crd["spec"]["names"]["shortNames"] = ["comp"]
    return crd


def _revision() -> Object:
    spec = _composition_spec()
    spec["properties"]["revision"] = {"type": "integer", "description": "The highest is current."}
    spec["required"].append("revision")
    crd = crds.build(
        kinds.REVISION,
        description="A Composition as it once was. The controller makes these.",
        properties={"spec": spec},
        required=["spec"],
        columns=[Column("REVISION", ".spec.revision", "integer"), *_COMPOSED_TYPE],
    )
    crd["spec"]["names"]["shortNames"] = ["comprev"]
    return crd


def _composition_spec() -> Object:
    """`mode` has no default: Crossplane 1's would break a Composition for 2, and the reverse."""
    spec = crds.fields("How to compose.", fields.CompositionSpec)
    _freeze(spec, "compositeTypeRef")
    pipeline, resources = (spec["properties"][name] for name in ("pipeline", "resources"))
    pipeline |= {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["step"]}
    pipeline["items"]["properties"]["input"][EMBEDDED] = True
    resources["items"]["properties"]["base"][EMBEDDED] = True
    spec[_RULES] = [
        _rule(
            "!has(self.environment)",
            "spec.environment was removed in Crossplane 1.18:"
            " use a pipeline with function-environment-configs",
        ),
        _rule(
            "has(self.mode) || has(self.pipeline) || has(self.resources)",
            "give spec.pipeline or spec.resources",
        ),
        *(
            _rule(
                f"!has(self.mode) || self.mode != '{mode}' || has(self.{name})",
                f"mode {mode} needs spec.{name}",
            )
            for mode, name in (("Pipeline", "pipeline"), ("Resources", "resources"))
        ),
    ]
    return spec


def _function() -> Object:
    crd = crds.build(
        kinds.FUNCTION,
        description="Gives a function the name by which pipelines call it.",
        properties={
            "spec": crds.fields("Which function.", fields.FunctionSpec),
            "status": crds.status(bindable=False),
        },
        required=["spec"],
        categories=["pkg"],
        columns=[
            _condition("Installed"),
            _condition("Healthy"),
            Column("PACKAGE", ".spec.package"),
        ],
    )
    _also_serve(crd, "v1beta1")
    return crd


def _environment_config() -> Object:
    crd = crds.build(
        kinds.ENVIRONMENT_CONFIG,
        description="Values that any Composition can read.",
        properties=schema.of(fields.Environment)["properties"],
    )
    crd["spec"]["names"]["shortNames"] = ["envcfg"]
    _also_serve(crd, "v1alpha1")
    return crd


def _also_serve(crd: Object, name: str) -> Object:
    """Adds a copy of the stored version, and returns its schema."""
    version = copy.deepcopy(crd["spec"]["versions"][0]) | {"name": name, "storage": False}
    crd["spec"]["versions"].append(version)
    root: Object = version["schema"]["openAPIV3Schema"]
    return root


def _freeze(parent: Object, name: str) -> None:
    parent["properties"][name][_RULES] = [_rule("self == oldSelf", f"{name} cannot be changed")]


def _rule(rule: str, message: str) -> Object:
    return {"rule": rule, "message": message}


def _condition(type: str) -> Column:
    return Column(type.upper(), f".status.conditions[?(@.type=='{type}')].status")
