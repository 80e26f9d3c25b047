"""The `composition` plug-in: the CRDs and controllers that it installs."""

from collections.abc import Sequence

from reconcilers.claims import propagation
from reconcilers.composition import revisions
from reconcilers.composition.functions import reconciler as functions
from reconcilers.composition.usages import kinds as usage_kinds
from reconcilers.composition.usages import reconciler as usages
from reconcilers.composition.xrd import reconciler as xrds
from reconcilers.composition.xrd.crds import fixed
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration


class _Composition:
    def crds(self) -> list[Object]:
        return [*fixed.build(), *map(usage_kinds.crd, usage_kinds.ALL)]

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        return [
            xrds.CONTROLLER,
            revisions.CONTROLLER,
            functions.CONTROLLER,
            propagation.CONTROLLER,
            *map(usages.controller, usage_kinds.ALL),
        ]


controllers: Declaration = _Composition()
