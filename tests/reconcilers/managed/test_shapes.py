"""What a modern declaration generates, and what the console makes of that."""

import copy

import pytest

from reconcilers import ManagedResource, Model, Provider
from reconcilers.resource import meta
from reconcilers.resource.paths import dig
from reconcilers.runtime import plugins
from tests.reconcilers import classic_provider, modern_provider
from xplane_admin.analysis.choices import EdgeType, Generation, Role
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.analysis.kinds.kind_info import catalog
from xplane_admin.analysis.references import edges


def crd_of(kind):
    return next(crd for crd in modern_provider.CRDS if crd["metadata"]["name"] == kind.name)


def spec_of(crd):
    return dig(crd["spec"]["versions"][0], "schema", "openAPIV3Schema", "properties", "spec")


def declare(provider=modern_provider.PROVIDER, name="Thing", **options):
    return ManagedResource(
        provider,
        name,
        parameters=modern_provider.Parameters,
        external=modern_provider.Nets,
        **options,
    )


def edges_of(kind, spec, crds=modern_provider.CRDS):
    info = catalog(map(classify, crds))[kind.group, kind.kind]
    metadata = {"name": "it", "namespace": "team" if kind.namespaced else ""}
    obj = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec}
    return edges.references(obj, info)


def test_the_console_knows_every_generated_kind():
    found = {
        info.kind: (info.role, info.generation) for info in map(classify, modern_provider.CRDS)
    }
    configs = modern_provider.V1_CONFIG, modern_provider.CONFIG, modern_provider.CLUSTER_CONFIG
    assert found == {
        modern_provider.CLUSTER_NET: (Role.MANAGED, Generation.V1),
        modern_provider.NET: (Role.MANAGED, Generation.V2),
        **dict.fromkeys(configs, (Role.PROVIDER_CONFIG, Generation.ANY)),
        **dict.fromkeys(
            (modern_provider.V1_USAGE, modern_provider.USAGE), (Role.OTHER, Generation.ANY)
        ),
    }


@pytest.mark.parametrize("kind", [modern_provider.CLUSTER_NET, modern_provider.NET])
def test_declared_references_are_stated_edges(kind):
    spec = {
        "forProvider": {"peerIdRefs": [{"name": "a"}], "routes": [{"viaRef": {"name": "b"}}]},
        "initProvider": {"parentRef": {"name": "c"}},
    }
    found = [edge for edge in edges_of(kind, spec) if edge.type is EdgeType.REFERENCE]
    namespace = "team" if kind.namespaced else ""
    assert {(edge.target[:4], edge.inferred) for edge in found} == {
        ((kind.group, "Net", namespace, name), "") for name in "abc"
    }


def test_classic_references_and_a_configs_secret_are_stated_too():
    found = edges_of(
        classic_provider.TOY, {"forProvider": {"shelfRef": {"name": "top"}}}, classic_provider.CRDS
    )
    assert [(edge.target.kind, edge.inferred) for edge in found] == [("Shelf", "")]
    spec = {"credentials": {"source": "Secret", "secretRef": {"name": "s", "key": "k"}}}
    assert [edge.target[:4] for edge in edges_of(modern_provider.CONFIG, spec)] == [
        ("", "Secret", "team", "s")
    ]


@pytest.mark.parametrize("annotation", ["{", "7", '[{"path": 1}]', "[" * 5000])
def test_the_console_falls_back_on_inference_if_the_annotation_is_bad(annotation):
    crd = copy.deepcopy(crd_of(modern_provider.NET))
    crd["metadata"]["annotations"][meta.REFERENCES] = annotation
    found = edges_of(modern_provider.NET, {"forProvider": {"parentRef": {"name": "a"}}}, [crd])
    (edge,) = (edge for edge in found if edge.type is EdgeType.REFERENCE)
    assert (edge.target.kind, bool(edge.inferred)) == ("Net", True)


@pytest.mark.parametrize("kind", [modern_provider.CLUSTER_NET, modern_provider.NET])
def test_a_policy_is_offered_only_where_it_is_obeyed(kind):
    spec = spec_of(crd_of(kind))["properties"]
    parameters = spec["forProvider"]["properties"]
    assert "policy" in parameters["parentRef"]["properties"]
    assert "policy" in parameters["peerIdSelector"]["properties"]
    assert "policy" not in spec["providerConfigRef"]["properties"]
    assert ("deletionPolicy" in spec) != kind.namespaced


def test_init_provider_has_only_what_for_provider_can_leave_unset():
    initial = spec_of(crd_of(modern_provider.NET))["properties"]["initProvider"]["properties"]
    assert {"zone", "tuning", "parentRef"} <= initial.keys()
    assert "size" not in initial
    assert "initProvider" not in spec_of(declare(init_provider=False).crds()[-1])["properties"]


def test_a_kind_can_have_its_own_version_and_more_of_a_spec():
    class More(Model):
        watch: bool

    thing = declare(cluster_version="v2", spec=More)
    assert [kind.version for kind in thing.kinds()] == ["v2", "v1"]
    assert spec_of(thing.crds()[-1])["required"] == ["watch"]


class Clash(Model):
    management_policies: str


@pytest.mark.parametrize(
    ("mistake", "text"),
    [
        (Provider, "needs an API version"),
        (lambda: Provider(cluster="a.b/v1", namespaced="a.b/v1"), "group of its own"),
        (lambda: Provider(cluster="a.b/v1", config=Clash), "subclass of ProviderConfig"),
        (lambda: declare(spec=Clash), "already has spec.managementPolicies"),
        (lambda: declare(references={"size": "Thing"}), "defaults to None"),
        (lambda: declare(references={"routes.nope": "Thing"}), "routes.nope must be"),
        (lambda: declare(references={"parent": declare(Provider(cluster="a.b/v1"))}), "not namesp"),
        (lambda: plugins.assemble([declare(references={"parent": "Thng"})]), "refers to Thng"),
    ],
)
def test_a_mistake_in_a_declaration_is_named(mistake, text):
    with pytest.raises((ValueError, TypeError, plugins.PluginError), match=text):
        mistake()
