"""A composite, and short ways to write its Composition."""

from reconcilers import Resource
from reconcilers.composition.rendering.render import render
from reconcilers.composition.rendering.sources import FileSources

TYPE = {"apiVersion": "shop.example.org/v1", "kind": "XShop"}


def shop(spec=None, **metadata):
    return {**TYPE, "metadata": {"name": "corner", "uid": "u-1", **metadata}, "spec": spec or {}}


def thing(kind="ConfigMap", api_version="v1", fields=None, **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **(fields or {})}


def composition(*steps, **spec):
    spec = {"compositeTypeRef": TYPE, **({"pipeline": list(steps)} if steps else {}), **spec}
    return thing("Composition", "apiextensions.crossplane.io/v1", {"spec": spec}, name="shops")


def step(name, **fields):
    return {"step": name, "functionRef": {"name": name}, **fields}


def function(name, package, **metadata):
    fields = {"spec": {"package": package}}
    return thing("Function", "pkg.crossplane.io/v1", fields, name=name, **metadata)


def templates(*resources):
    return {
        "apiVersion": "pt.fn.crossplane.io/v1beta1",
        "kind": "Resources",
        "resources": [*resources],
    }


class Scripted(FileSources):
    """Files, with Python functions by name."""

    def __init__(self, objects=(), **functions):
        super().__init__(objects)
        self.functions = functions

    def function(self, name, input):
        return self.functions.get(name) or super().function(name, input)


def run(*steps, composite=None, observed=None, objects=(), **functions):
    """With no steps given, there is one for each function."""
    return render(
        Resource(composite or shop()),
        composition(*(steps or map(step, functions))),
        observed or {},
        Scripted(objects, **functions),
    )


def making(**children):
    def make(request):
        request.desired.resources |= {name: Resource(it) for name, it in children.items()}
        return request.response()

    return make
