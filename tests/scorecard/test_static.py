import pytest

from tests.support import bundles
from xplane_admin.bundle.reading import read
from xplane_admin.scorecard.static import CHECKS


def results(folder, edit):
    bundle = read(bundles.write(folder, edit))
    return {check.name: check.result(bundle) for check in CHECKS}


def schema(parts):
    return parts.crds[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]


FAILURES = [
    (
        "basic-check-spec",
        lambda p: p.examples[0].pop("spec"),
        "sample 1 in alm-examples, a Kiln, has no spec",
    ),
    ("olm-bundle-validation", lambda p: p.spec.pop("displayName"), "spec.displayName is empty"),
    ("olm-has-examples", lambda p: p.examples.clear(), "alm-examples has no example"),
    (
        "olm-crds-have-validation",
        lambda p: schema(p).update(spec={"x-kubernetes-preserve-unknown-fields": True}),
        "Kiln v1: spec.degrees has no entry in the CRD's schema",
    ),
    (
        "olm-crds-have-validation",
        lambda p: schema(p).pop("status"),
        "Kiln v1: status.hot has no entry in the CRD's schema",
    ),
    ("olm-crds-have-resources", lambda p: p.entry.pop("resources"), "Kiln v1 lists no resources"),
    (
        "olm-spec-descriptors",
        lambda p: p.entry.update(specDescriptors=[{"path": "degrees.max"}]),
        "Kiln v1: spec.degrees has no descriptor",
    ),
    (
        "olm-status-descriptors",
        lambda p: p.entry.update(statusDescriptors=[{"path": "cold"}]),
        "Kiln v1: status.hot has no descriptor",
    ),
]


def test_a_sound_bundle_passes_with_no_advice(tmp_path):
    found = results(tmp_path, lambda parts: None).values()
    assert {(each.state, *each.suggestions) for each in found} == {("pass",)}


def test_each_check_has_a_bundle_that_fails_it():
    assert {name for name, _, _ in FAILURES} == {check.name for check in CHECKS}


@pytest.mark.parametrize(("name", "edit", "error"), FAILURES)
def test_a_fault_fails_its_check_and_no_other(tmp_path, name, edit, error):
    found = results(tmp_path, edit)
    assert {n: each.errors for n, each in found.items() if each.state != "pass"} == {name: [error]}


def test_an_example_of_another_group_has_no_descriptors(tmp_path):
    found = results(tmp_path, lambda p: p.examples[0].update(apiVersion="other.example.org/v1"))
    assert found["olm-spec-descriptors"].errors == [
        "no owned CRD describes Kiln other.example.org/v1"
    ]
    assert found["olm-has-examples"].suggestions == ["Add a sample of Kiln v1 to alm-examples"]


def test_an_empty_listing_is_only_advice(tmp_path):
    found = results(tmp_path, lambda p: p.spec.update(maintainers=[{"name": " "}]))
    result = found["olm-bundle-validation"]
    assert result.state == "pass"
    assert result.suggestions == ["Fill in spec.maintainers, which catalogues show"]


def test_a_field_that_is_listed_with_no_type_brings_advice(tmp_path):
    untyped = {"x-kubernetes-preserve-unknown-fields": True, "nullable": True}
    found = results(tmp_path, lambda p: schema(p)["spec"]["properties"].update(degrees=untyped))
    assert found["olm-crds-have-validation"].suggestions == [
        "Give the spec's fields types in the CRD of Kiln v1"
    ]


def test_the_one_schema_of_an_old_crd_is_read(tmp_path):
    def as_v1beta1(parts):
        [crd] = parts.crds
        [version] = crd["spec"].pop("versions")
        crd["apiVersion"] = "apiextensions.k8s.io/v1beta1"
        crd["spec"] |= {"version": "v1", "validation": version["schema"]}

    assert {each.state for each in results(tmp_path, as_v1beta1).values()} == {"pass"}
