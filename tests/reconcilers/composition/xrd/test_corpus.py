"""Real XRDs, Compositions, Functions and EnvironmentConfigs, as dry runs against our CRDs."""

import re
from dataclasses import replace

import pytest
import yaml

from reconcilers.composition import kinds
from reconcilers.composition.revisions import revision_of
from reconcilers.composition.xrd.crds import generated
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube.errors import ApiError, ConflictError
from reconcilers.resource.keys import CRD
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.kinds.classify import classify

KINDS = [kinds.XRD, kinds.COMPOSITION, kinds.FUNCTION, kinds.ENVIRONMENT_CONFIG]
_MENTIONED = re.compile(rf"^kind: ({'|'.join(kind.kind for kind in KINDS)})\s*$", re.MULTILINE)


@pytest.fixture(scope="module")
def found(corpus):
    """By kind. The classic era had another Composition under the same name."""
    objects = {kind: [] for kind in KINDS}
    for path in sorted(corpus.rglob("*.y*ml")):
        where = path.relative_to(corpus)
        if where.parts[0] == "classic" or not _MENTIONED.search(text := path.read_text()):
            continue
        for obj in filter(None, yaml.load_all(text, yaml.CSafeLoader)):
            for kind in (kind for kind in KINDS if kind.matches(obj)):
                objects[kind].append((str(where), obj))
    return objects


def try_out(plane, kind, obj):
    """What the API server would store."""
    kind = replace(kind, version=obj["apiVersion"].rpartition("/")[2])
    metadata = {k: v for k, v in obj["metadata"].items() if k != "resourceVersion"}
    try:
        return plane.client.create(kind, obj | {"metadata": metadata}, strict=True, dry_run=True)
    except ConflictError:  # it was valid, but another test has made one of that name
        return obj


def test_all_are_accepted_but_those_with_an_environment(plane, found):
    refused = {}
    for kind, objects in found.items():
        assert objects
        for where, obj in objects:
            try:
                stored = try_out(plane, kind, obj)
                if kind == kinds.COMPOSITION:
                    try_out(plane, kinds.REVISION, revision_of(stored))
            except ApiError as error:
                refused[where] = str(error)
    removed = [where for where, obj in found[kinds.COMPOSITION] if "environment" in obj["spec"]]
    assert len(removed) == 2
    assert sorted(refused) == sorted(removed), refused
    assert all("spec.environment was removed" in why for why in refused.values())


def test_every_xrd_generates_crds_that_are_accepted_and_classified(plane, found):
    assert found[kinds.XRD]
    for where, obj in found[kinds.XRD]:
        definition = Definition(try_out(plane, kinds.XRD, obj))
        crds = {Role.COMPOSITE: generated.composite_crd(definition)}
        if definition.claim:
            crds[Role.CLAIM] = generated.claim_crd(definition)
        for role, crd in crds.items():
            assert classify(try_out(plane, CRD, crd)).role is role, where
