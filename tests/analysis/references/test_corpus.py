"""References in real providers' CRDs and examples."""

from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from reconcilers.resource.keys import group_of
from tests.support.corpus import documents
from xplane_admin.analysis.kinds import kind_info
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.analysis.references import edges

PROVIDERS = ["provider-aws", "provider-sql", "classic/2019-10-v0.4", "classic/2020-05-v0.11"]

SQL = {"owner": "Role", "memberOf": "Role", "role": "Role", "database": "Database"}
SQL |= {"schema": "Schema"}
GCP = {"network": "Network", "privateNetwork": "Network", "subnetwork": "Subnetwork"}
GCP |= {"cluster": "GKECluster", "reservedPeeringRange": "GlobalAddress"}


@cache
def catalog(folder):
    return kind_info.catalog(filter(None, map(classify, documents(folder / "crds"))))


def reference_fields(folder):
    return [(info, field) for info in catalog(folder).values() for field in info.reference_fields]


def test_every_reference_field_in_the_corpus_gets_one_kind(corpus):
    for provider in PROVIDERS:
        found = [field for _, field in reference_fields(corpus / provider)]
        print(provider, dict(Counter(str(field.inferred) for field in found)))
        assert {len(field.kinds) for field in found} == {1}


@pytest.mark.parametrize(
    ("provider", "expected"), [(PROVIDERS[1], SQL), (PROVIDERS[2], GCP), (PROVIDERS[3], GCP)]
)
def test_hand_written_references_get_the_right_kinds(corpus, provider, expected):
    for info, field in reference_fields(corpus / provider):
        kind = expected[field.stem]
        group = info.kind.group
        if expected is GCP and kind != "GKECluster":
            group = "compute.gcp.crossplane.io"
        assert field.kinds == ((group, kind),), f"{info.kind.name} {field.path}"


@pytest.mark.parametrize("provider", PROVIDERS[1:])
def test_the_examples_refer_to_one_another(corpus, provider):
    known = catalog(corpus / provider)
    examples = [
        (known[key], obj)
        for obj in documents(corpus / provider / "examples")
        if (key := (group_of(obj.get("apiVersion", "")), obj.get("kind"))) in known
    ]
    named = {(*info.key, obj["metadata"]["name"]) for info, obj in examples}
    targets = {
        (one.target.group, one.target.kind, one.target.name)
        for info, obj in examples
        for one in edges.references(obj, info)
        if one.type == "reference"
    }
    # Some examples name an object that none of them defines.
    defined = {target for target in targets if target[2] in {name for *_, name in named}}
    assert defined
    assert defined <= named


def test_field_names_alone_never_contradict_the_generated_descriptions(corpus):
    described = catalog(corpus / "provider-aws")
    blind = kind_info.catalog(
        replace(info, reference_fields=tuple(map(without_description, info.reference_fields)))
        for info in described.values()
    )
    outcomes = Counter(
        "none" if not guess.kinds else "same" if guess.kinds == field.kinds else "other"
        for key, info in described.items()
        for field, guess in zip(info.reference_fields, blind[key].reference_fields, strict=True)
    )
    print("stem", dict(outcomes))
    assert outcomes["same"] > outcomes["none"]
    assert not outcomes["other"]


def without_description(field):
    return field._replace(described=None)
