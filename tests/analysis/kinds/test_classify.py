import re

import pytest
import yaml

from tests.mirror.rows import crd
from xplane_admin.analysis.kinds import kind_info
from xplane_admin.analysis.kinds.classify import classify

# What each CRD of the corpus is, by `Kind.group`: from names, where the product goes by shapes.
EXPECTED = [
    (r".*\.meta\.pkg\.crossplane\.io", "other"),
    (r"(Provider|Configuration|Function)(Revision)?\.pkg\.crossplane\.io", "package"),
    (r"Composition(Revision)?\.apiextensions\.crossplane\.io", "composition"),
    (r"\w+(Definition|Publication)\.apiextensions\.crossplane\.io", "definition"),
    (r"(Cluster)?Usage\.(apiextensions|protection)\.crossplane\.io", "usage"),
    (r".*\.fn\.crossplane\.io", None),
    (r"\w+\.(apiextensions|pkg|ops|secrets|core|oam)\.crossplane\.io", "other"),
    (r"\w+\.(stacks|packages|workload)\.crossplane\.io|ProviderConfigUsage\..*", "other"),
    (r"(Provider|(Cluster)?ProviderConfig)\..*", "provider_config"),
    (r"\w+Class\..*", "class"),
    (r"\w+Policy\.(cache|compute|database|storage)\.crossplane\.io", "other"),
    (r"\w+\.(cache|compute|database|storage)\.crossplane\.io", "claim"),
    (r"Composite\w+\.syn\.tools", "composite"),
    (r".*\.activation-e2e\.crossplane\.io", "other"),
    (r".*\.example\.org", None),
    (r".*\.(gcp|aws|sql|kubernetes|nop)(\.m)?\.(crossplane|upbound)\.io", "managed"),
]


def test_every_crd_in_the_corpus_gets_its_role(corpus):
    got, expected = {}, {}
    for path in corpus.rglob("*.yaml"):
        text = path.read_text()
        if not re.search("^kind: CustomResourceDefinition", text, re.M):
            continue
        for document in yaml.load_all(text, yaml.CSafeLoader):
            if document and document.get("kind") == "CustomResourceDefinition":
                name = f"{document['spec']['names']['kind']}.{document['spec']['group']}"
                info = classify(document)
                key = f"{path.relative_to(corpus)} {name}"
                got[key] = info and info.role
                expected[key] = next(role for known, role in EXPECTED if re.fullmatch(known, name))
    assert len(got) > 250
    assert got == expected


def test_the_schema_of_a_functions_input_is_no_kind_to_mirror():
    unusual = crd("Input", group="functions.example.org", categories=["crossplane"])
    assert classify(unusual).role == "other"

    owner = {"apiVersion": "pkg.crossplane.io/v1", "kind": "FunctionRevision", "name": "f-1"}
    unusual["metadata"]["ownerReferences"] = [owner | {"controller": True}]

    assert classify(unusual) is None
    assert classify(crd("Resources", group="pt.fn.crossplane.io")) is None


@pytest.mark.parametrize(
    ("fields", "options", "role", "generation"),
    [
        ("spec.resourceRef spec.compositionRef", {"namespaced": True}, "claim", "v1"),
        ("spec.resourceRefs spec.compositionRef", {}, "composite", "v1"),
        ("spec.resourceRefs spec.requirementRef", {}, "composite", "v1"),
        ("spec.crossplane", {"categories": ["composite"]}, "composite", "v2"),
        ("spec.crossplane.resourceRefs", {"namespaced": True}, "composite", "v2"),
        ("spec.forProvider spec.providerConfigRef", {}, "managed", "v1"),
        ("spec.forProvider spec.providerConfigRef", {"namespaced": True}, "managed", "v2"),
        ("spec.providerRef spec.reclaimPolicy", {}, "managed", "classic"),
        ("spec.providerRef spec.reclaimPolicy", {"namespaced": True}, "managed", "early"),
    ],
)
def test_a_kind_is_known_by_its_shape(fields, options, role, generation):
    info = classify(crd("Thing", *fields.split(), **options))
    assert (info.role, info.generation) == (role, generation)


@pytest.mark.parametrize(
    "foreign",
    [
        crd("Certificate", "spec.secretName", namespaced=True),
        crd("Provider", "spec.secretRef", group="notification.toolkit.fluxcd.io"),
        crd("Claim", "spec.resourceRef", namespaced=True, categories=["claim"]),
        crd("Anything", "spec", group="notcrossplane.io"),
    ],
)
def test_other_projects_kinds_are_left_alone(foreign):
    assert classify(foreign) is None


def test_the_stored_version_is_read_if_it_is_served():
    definition = crd("Thing", categories=["managed"])
    [stored] = definition["spec"]["versions"]
    definition["spec"]["versions"].insert(0, {**stored, "name": "v2", "storage": False})
    assert classify(definition).kind.version == "v1"
    stored["served"] = False
    assert classify(definition).kind.version == "v2"


def test_only_the_kinds_that_a_new_provider_config_serves_are_read_again():
    served, other = (
        classify(crd("Thing", group=group, categories=["managed"]))
        for group in ("rds.aws.example.org", "sql.gcp.example.org")
    )
    config = classify(crd("ProviderConfig", "status.users", group="aws.example.org"))
    before, after = kind_info.catalog([served, other]), kind_info.catalog([served, other, config])
    assert before[served.key].digest != after[served.key].digest
    assert before[other.key].digest == after[other.key].digest
