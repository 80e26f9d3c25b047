"""Loads controllers from entry points, each of which names one or more declarations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from inspect import isfunction
from typing import Protocol, runtime_checkable

from reconcilers.kube.client import Client
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import Controller

GROUP = "xplane_admin.controllers"


class PluginError(Exception):
    """A plug-in is unknown or cannot be used. The text is one line, fit for a user."""


@runtime_checkable
class Declaration(Protocol):
    def crds(self) -> Iterable[Object]: ...

    def controllers(self, peers: Sequence["Declaration"]) -> Iterable[Controller]:
        """The declaration's controllers. `peers` holds every enabled declaration, so that several
        can share a controller. Controllers with the same name count as one."""


@runtime_checkable
class Checkable(Protocol):
    """A declaration with a check that is too slow to repeat at every load."""

    def check(self) -> None:
        """Raises `PluginError` if the declaration cannot work."""


@dataclass(frozen=True)
class Loaded:
    crds: list[Object]
    controllers: list[Controller]
    checkable: Sequence[Checkable] = ()

    def check(self) -> None:
        """Runs the slow checks. A command does this once, and not for each of its processes."""
        for declaration in self.checkable:
            declaration.check()


def available() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def load(names: Iterable[str], client: Client | None = None) -> Loaded:
    """Loads plug-ins. `client` is for the cluster that they will run on, if that is known."""
    return assemble([part for name in dict.fromkeys(names) for part in declared_by(name, client)])


def assemble(declarations: Sequence[Declaration]) -> Loaded:
    crds: dict[str, Object] = {}
    for crd in (crd for part in declarations for crd in part.crds()):
        name = crd["metadata"]["name"]
        if crds.setdefault(name, crd) != crd:
            raise PluginError(
                f"{name} is declared twice, in different ways:"
                " kinds that share an API group must also share its version"
            )
    controllers = {c.name: c for part in declarations for c in part.controllers(declarations)}
    checkable = [part for part in declarations if isinstance(part, Checkable)]
    return Loaded(list(crds.values()), list(controllers.values()), checkable)


def declared_by(name: str, client: Client | None = None) -> Sequence[Declaration]:
    """What an entry point names, or what it returns if it is a function of `client`."""
    if name not in available():
        raise PluginError(f"no controller is named {name!r} (there are: {', '.join(available())})")
    entry = entry_points(group=GROUP)[name]
    try:
        declared = entry.load()
    except Exception as error:
        raise PluginError(f"cannot load {name} from {entry.value}: {error!r}") from error
    if isfunction(declared):
        declared = declared(client)
    if isinstance(declared, Declaration):
        return [declared]
    if not isinstance(declared, Sequence) or not all(isinstance(d, Declaration) for d in declared):
        raise PluginError(f"{entry.value} must be a provider, operator or task, or a list of them")
    return declared
