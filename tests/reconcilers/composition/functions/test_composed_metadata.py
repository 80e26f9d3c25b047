import hashlib

import pytest

from reconcilers import Resource
from reconcilers.composition.rendering.render import RenderError, render
from reconcilers.composition.rendering.sources import FileSources
from reconcilers.composition.xrd.defaults import with_defaults
from tests.reconcilers.composition.functions.builders import (
    TYPE,
    composition,
    making,
    run,
    shop,
    thing,
)


def crd(kind, scope):
    spec = {"group": "a.org", "names": {"kind": kind}, "scope": scope}
    return thing("CustomResourceDefinition", "apiextensions.k8s.io/v1", {"spec": spec}, name=kind)


CRDS = [crd("Zone", "Cluster"), crd("Till", "Namespaced")]


def metadata(child, composite=None, existing=None):
    observed = {"till": Resource(existing)} if existing else {}
    rendering = run(composite=composite, observed=observed, objects=CRDS, make=making(till=child))
    return rendering.resources["till"].object["metadata"]


def test_a_composed_resource_is_named_labelled_and_owned():
    labels = {
        "crossplane.io/composite": "mall",
        "crossplane.io/claim-name": "mine",
        "crossplane.io/claim-namespace": "team",
    }
    asked = thing(labels={"crossplane.io/composite": "other", "a": "b"}, resourceVersion="7")
    assert metadata(asked, shop(labels=labels | {"private": "yes"})) == {
        "generateName": "mall-",
        "name": "mall-" + hashlib.sha256(b"u-1till").hexdigest()[:12],
        "labels": labels | {"a": "b"},
        "annotations": {"crossplane.io/composition-resource-name": "till"},
        "ownerReferences": [
            TYPE | {"name": "corner", "uid": "u-1", "controller": True, "blockOwnerDeletion": True}
        ],
    }


@pytest.mark.parametrize(
    ("prefix", "kept"),
    [
        ("own", "own-"),
        ("own-", "own-"),
        ("x" * 70, "x" * 50 + "-"),
        ("x" * 49 + "-y", "x" * 49 + "--"),
        ("x" * 49 + ".y", "x" * 49 + "-"),
    ],
)
def test_a_generated_name_is_valid(prefix, kept):
    assert metadata(thing(generateName=prefix))["name"][:-12] == kept


def test_a_composed_resource_keeps_the_name_and_namespace_that_it_has():
    existing = thing(name="old", generateName="o", namespace="here")
    kept = metadata(thing(name="new", namespace="there"), existing=existing)
    assert existing["metadata"].items() <= kept.items()


def test_namespaces_follow_the_composite_and_the_kind():
    till, zone = (thing(kind, "a.org/v1", namespace="asked") for kind in ("Till", "Zone"))
    assert metadata(till, shop(namespace="own"))["namespace"] == "own"
    assert metadata(till)["namespace"] == "asked"
    assert "namespace" not in metadata(zone)
    with pytest.raises(RenderError, match="cannot compose the cluster-scoped Zone"):
        metadata(zone, shop(namespace="own"))


@pytest.mark.parametrize(
    ("child", "message"),
    [
        ({"apiVersion": "v1"}, "it has no kind"),
        (thing(name=7), "metadata.name must be a string"),
        (thing("Till", "a.org/v1"), "a Till needs metadata.namespace"),
        (thing(ownerReferences=[{"uid": "x", "controller": True}]), "a controller other than"),
    ],
)
def test_a_composed_resource_that_cannot_be_applied_is_named(child, message):
    with pytest.raises(RenderError, match=f'^composed resource "till": .*{message}'):
        metadata(child)


def test_a_composed_resource_cannot_change_its_kind_or_be_another_one_too():
    with pytest.raises(RenderError, match="it is a Secret and cannot become a ConfigMap"):
        metadata(thing(), existing=thing("Secret", name="a"))
    with pytest.raises(RenderError, match='"b": "a" is also ConfigMap same'):
        run(make=making(a=thing(name="same"), b=thing(name="same")))


def test_one_bad_template_holds_up_no_other():
    resources = [
        {"name": "bad", "base": thing("Till", "a.org/v1")},
        {"name": "good", "base": thing()},
    ]
    rendering = render(Resource(shop()), composition(resources=resources), {}, FileSources(CRDS))
    assert (list(rendering.resources), list(rendering.unrendered)) == (["good"], ["bad"])


def test_with_both_lists_and_no_mode_the_resources_are_rendered_as_in_a_cluster():
    given = composition(resources=[{"name": "a", "base": thing()}])
    given["spec"].pop("mode", None)
    given["spec"]["pipeline"] = [{"step": "ready", "functionRef": {"name": "function-auto-ready"}}]

    assert list(render(Resource(shop()), given, {}, FileSources()).resources) == ["a"]


def test_patches_see_the_secret_that_a_first_reconcile_would_name():
    patch = {"fromFieldPath": "spec.writeConnectionSecretToRef", "toFieldPath": "data"}
    resources = [{"name": "a", "base": thing(), "patches": [patch]}]
    given = composition(resources=resources, writeConnectionSecretsToNamespace="vault")

    def seen(composite):
        return (
            render(Resource(composite), given, {}, FileSources()).resources["a"].object.get("data")
        )

    own = {"namespace": "mine", "name": "own"}
    assert seen(shop()) == {"namespace": "vault", "name": "u-1"}
    assert seen(shop({"writeConnectionSecretToRef": own})) == own
    assert seen(shop({"crossplane": {}})) is None


def test_defaults_agree_with_the_api_server(cluster):
    def fields(**properties):
        return {"type": "object", "properties": properties}

    number = {"type": "integer", "default": 3}
    spec = fields(
        absent=number,
        zero=number,
        null=number,
        nullable=number | {"nullable": True},
        dropped={"type": "string"},
        noParent=fields(n=number),
        parent=fields(n=number) | {"default": {}},
        listed={"type": "array", "items": fields(n=number)},
        mapped={"type": "object", "additionalProperties": fields(n=number)},
        free={"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    )
    schema = fields(spec=spec)
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    definition = crd("Filled", "Cluster")
    definition["metadata"]["name"] = "filleds.defaults.example.org"
    definition["spec"] |= {"group": "defaults.example.org", "versions": [version]}
    definition["spec"]["names"]["plural"] = "filleds"
    given = thing("Filled", "defaults.example.org/v1", name="one")
    given["spec"] = dict.fromkeys(("null", "nullable", "dropped")) | {
        "zero": 0,
        "listed": [{}, {"n": 1}],
        "mapped": {"a": {}},
        "free": {"a": None},
    }
    cluster.install(definition)
    try:
        stored = cluster.client.create(cluster.kind_of(given), given, dry_run=True)
    finally:
        cluster.kubectl("delete", "crd", definition["metadata"]["name"])
    assert with_defaults(schema, given)["spec"] == stored["spec"] != given["spec"]
