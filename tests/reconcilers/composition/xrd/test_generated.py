"""The CRDs that an XRD generates."""

from reconcilers.composition.xrd.crds import generated
from reconcilers.composition.xrd.definition import Definition
from tests.reconcilers.composition.plane import xrd


def test_a_rule_on_the_schemas_root_reaches_both_crds():
    rules = [{"rule": "self.metadata.name != 'forbidden'"}]
    schema = {"type": "object", "x-kubernetes-validations": rules}
    definition = Definition(xrd("example.org", "XBox", claim="Box", schema=schema))

    for crd in (generated.composite_crd(definition), generated.claim_crd(definition)):
        [version] = crd["spec"]["versions"]
        assert version["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] == rules


def test_the_wide_listing_of_composites_has_their_revision():
    crd = generated.composite_crd(Definition(xrd("example.org", "Box", api="v2")))

    [wide] = (c for c in crd["spec"]["versions"][0]["additionalPrinterColumns"] if "priority" in c)

    assert wide["jsonPath"] == ".spec.crossplane.compositionRevisionRef.name"
