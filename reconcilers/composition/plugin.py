"""The `composition` plug-in: the CRDs and controllers that it installs."""

from collections.abc import Sequence

from reconcilers.claims import propagation
from reconcilers.composition import revisions, usages
from reconcilers.composition.claim import reconciler
from reconcilers.composition.composite import reconciler as composites
from reconcilers.composition.functions import reconciler as function_status
from reconcilers.composition.xrd import reconciler as xrds
from reconcilers.composition.xrd.crds import fixed
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration


class _Composition:
    def crds(self) -> list[Object]:
        return fixed.build()

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        return [
            xrds.controller(_controllers_for),
            revisions.CONTROLLER,
            function_status.CONTROLLER,
            propagation.CONTROLLER,
        ]


def _controllers_for(xrd: Object) -> list[Controller]:
    factories = (
        (xrds.COMPOSITE, composites.controller),
        (xrds.CLAIM, reconciler.controller),
    )
    return [make(found) for role, make in factories if (found := xrds.in_service(xrd, role))]


controllers: list[Declaration] = [_Composition(), usages.declaration]
