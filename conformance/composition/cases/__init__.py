"""The cases: scripts that act as a user and a provider, and say when to take a snapshot."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from conformance.composition.manifests import LOCAL_PART, PART

BOTH = ("v1", "v2")

_ALL = []


@dataclass(frozen=True)
class Case:
    name: str
    script: Callable
    definitions: tuple
    """The XRDs and CRDs that must be installed beforehand."""
    majors: tuple
    """The major versions of Crossplane that can play it."""
    is_native: bool = False
    """Whether its Compositions are in `Resources` mode, and not pipelines."""


def case(*xrds, pipeline=("v2",), native=False):
    """Declares a script as a case with pipelines on those versions, and perhaps as a native one."""

    def declare(script):
        name, definitions = script.__name__.replace("_", "-"), (PART, LOCAL_PART, *xrds)
        if pipeline:
            _ALL.append(Case(name, script, definitions, pipeline))
        if native:
            _ALL.append(Case(f"native-{name}", script, definitions, ("v1",), is_native=True))
        return script

    return declare


def load():
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return list(_ALL)


def selected(request):
    """The cases that the requesting module's chosen tests need: each its `case`, or else all."""
    items = [item for item in request.session.items if item.module is request.module]
    if all("case" in item.fixturenames for item in items):
        return [item.callspec.params["case"] for item in items]
    return load()
