"""The `composition` plug-in."""

from collections.abc import Sequence

from reconcilers.claims import propagation
from reconcilers.composition import revisions, usages
from reconcilers.composition.claim import reconciler
from reconcilers.composition.composite import reconciler as composites
from reconcilers.composition.functions import reconciler as function_status
from reconcilers.composition.xrd import reconciler as establishing
from reconcilers.composition.xrd.crds import fixed
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration


class _Composition:
    def crds(self) -> list[Object]:
        return fixed.build()

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        return [
            establishing.controller(_spawns),
            revisions.CONTROLLER,
            function_status.CONTROLLER,
            propagation.CONTROLLER,
        ]


def _spawns(xrd: Object) -> list[Controller]:
    loops = (
        (establishing.COMPOSITE, composites.controller),
        (establishing.CLAIM, reconciler.controller),
    )
    return [make(found) for side, make in loops if (found := establishing.in_service(xrd, side))]


controllers: list[Declaration] = [_Composition(), usages.declaration]
