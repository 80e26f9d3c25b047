"""The CRDs that XRDs generate, and what the API server refuses."""

from functools import partial

from conformance.composition.cases import BOTH, case
from conformance.composition.manifests import (
    ANYTHING,
    TEXT,
    XNETWORK,
    fields,
    instance,
    names,
    part,
    template,
    version,
    xrd,
)
from reconcilers.composition.kinds import XRD
from reconcilers.resource.keys import CRD


def _rule(rule):
    return {"x-kubernetes-validations": [{"rule": rule, "message": "no"}]}


_COUNT = {"type": "integer"}
_ELABORATE = {
    **fields(
        metadata=fields(name=TEXT | {"maxLength": 20, "pattern": "^a"}),
        spec={
            **fields(count=_COUNT | {"default": 1}, colour=TEXT, free=ANYTHING),
            **_rule("self.count < 10"),
            "description": "What is wanted.",
            "required": ["colour"],
            "oneOf": [{"required": ["colour"]}, {"required": ["free"]}],
            "maxProperties": 20,
        },
        status=fields(count=_COUNT) | {"description": "What there is."},
        extra=TEXT,
    ),
    **_rule("self.metadata.name != 'forbidden'"),
    "description": "A shelf.",
}
_COLUMN = {"name": "COLOUR", "type": "string", "jsonPath": ".spec.colour", "priority": 1}

XSHELF = xrd(
    "XShelf",
    claim="Shelf",
    names=names("XShelf") | {"shortNames": ["xshelf"], "categories": ["furniture"]},
    versions=[version(schema=_ELABORATE, additionalPrinterColumns=[_COLUMN])],
    metadata={"labels": {"room": "hall"}, "annotations": {"note": "oak"}},
)
XSHELF["metadata"] |= {"labels": {"team": "joinery"}, "annotations": {"own": "note"}}

_COUNTED = fields(spec=fields(count=_COUNT), status=fields(count=_COUNT))
_SCALE = {"scale": {"specReplicasPath": ".spec.count", "statusReplicasPath": ".status.count"}}
DRAWER = xrd("Drawer", scope="Namespaced", versions=[version(schema=_COUNTED, subresources=_SCALE)])
_OLD = {"referenceable": False, "deprecated": True, "deprecationWarning": "use v1"}
CABINET = xrd(
    "Cabinet",
    scope="Cluster",
    versions=[
        version("v1alpha1", fields(), **_OLD),
        version(schema=fields(spec=ANYTHING, status=ANYTHING)),
    ],
    defaultCompositionUpdatePolicy="Manual",
)


@case(XSHELF, pipeline=BOTH)
def legacy_definition(play):
    play.show(XRD, CRD, definition=XSHELF)
    for title, name, spec in [
        ("a valid claim", "valid", {"colour": "red"}),
        ("a claim without a required field", "valid", {}),
        ("a claim that breaks the spec's rule", "valid", {"colour": "red", "count": 10}),
        ("a claim that breaks the root's rule", "forbidden", {"colour": "red"}),
        ("a claim with a long name", "a" * 21, {"colour": "red"}),
    ]:
        claim = instance(XSHELF, name, claim=True, **spec)
        play.attempt(title, partial(play.engine.apply, claim, dry_run=True))
    play.record("created")


@case(DRAWER, CABINET)
def modern_definitions(play):
    for definition in (DRAWER, CABINET):
        play.show(XRD, CRD, definition=definition)
    play.record("created")


@case(XNETWORK)
def admission(play):
    def edited(obj, **spec):
        return obj | {"spec": obj["spec"] | spec}

    composition = play.composition(XNETWORK, template("disk", part()))
    [step] = composition["spec"]["pipeline"]
    play.apply(composition)
    other_type = composition["spec"]["compositeTypeRef"] | {"kind": "XOther"}
    for title, obj in {
        "a namespaced XRD with a claim": xrd("Odd", scope="Namespaced", claim="OddClaim"),
        "a namespaced XRD with Secret keys": xrd(
            "Odd", scope="Namespaced", connectionSecretKeys=["a"]
        ),
        "an XRD with a capital in its singular": xrd(
            "Odd", names={"kind": "Odd", "plural": "odds", "singular": "Odd"}
        ),
        "an XRD with no referenceable version": xrd("Odd", versions=[version(referenceable=False)]),
        "an XRD whose kind is changed": edited(XNETWORK, names=names("XNetwork") | {"kind": "X"}),
        "an XRD whose scope is changed": edited(XNETWORK, scope="Namespaced"),
        "a Composition whose type is changed": edited(composition, compositeTypeRef=other_type),
        "a Composition with no steps": edited(composition, pipeline=[]),
        "a Composition with two steps of one name": edited(composition, pipeline=[step, step]),
        "an XR with a long name": instance(XNETWORK, "x" * 64),
        "an XR with an unknown update policy": instance(
            XNETWORK, "x", compositionUpdatePolicy="No"
        ),
    }.items():
        play.attempt(title, partial(play.engine.apply, obj, dry_run=True))
    play.record("tried")
