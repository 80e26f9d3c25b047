"""Usages: an object cannot be deleted while another needs it."""

from collections.abc import Sequence

from reconcilers.composition.usages import kinds, reconciler
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration


class _Usages:
    def crds(self) -> list[Object]:
        return [kinds.crd(kind) for kind in kinds.ALL]

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        return [reconciler.controller(kind) for kind in kinds.ALL]


declaration: Declaration = _Usages()
