"""Declaring a managed resource in the shapes of Crossplane v1 and v2."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from reconcilers.managed import controller, credentials, parameters
from reconcilers.managed.configs import Provider
from reconcilers.managed.declaration import EXTERNAL_NAME_COLUMN, ManagedDeclaration
from reconcilers.managed.policy import Action
from reconcilers.managed.provider import P
from reconcilers.resource import crds
from reconcilers.resource.crds import NameRef, NamespacedRef
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration


class _Spec(Model):
    management_policies: list[Action] = ["*"]
    """What may be done to the external resource. An empty list pauses it."""


class _ClusterSpec(_Spec):
    provider_config_ref: NameRef = NameRef(name="default")
    """The ProviderConfig whose credentials are used."""
    deletion_policy: Literal["Delete", "Orphan"] = "Delete"
    """Whether the external resource goes with this one, while managementPolicies is ["*"]."""
    write_connection_secret_to_ref: NamespacedRef | None = None
    """The Secret to write connection details to."""


class _ConfigRef(NameRef):
    kind: Literal["ProviderConfig", "ClusterProviderConfig"]


class _NamespacedSpec(_Spec):
    provider_config_ref: _ConfigRef = _ConfigRef(kind="ClusterProviderConfig", name="default")
    """Whose credentials are used. A ProviderConfig is looked for in this namespace."""
    write_connection_secret_to_ref: NameRef | None = None
    """The Secret, in this namespace, to write connection details to."""


@dataclass(frozen=True, eq=False)
class ManagedResource(ManagedDeclaration[P]):
    """A kind whose objects each stand for one external resource, in each scope of its provider."""

    provider: Provider
    name: str
    _: KW_ONLY
    spec: type[Model] | None = None
    """More fields of the spec, beside `forProvider`."""
    init_provider: bool = True
    """Offer `spec.initProvider`. Turn it off if optional parameters identify the resource."""
    cluster_version: str | None = None
    """The version of the cluster-scoped kind, if it is not the provider's."""
    namespaced_version: str | None = None

    def kinds(self) -> Sequence[Kind]:
        kinds = []
        for scope in self.provider.scopes:
            namespaced = scope.usage.namespaced
            version = self.namespaced_version if namespaced else self.cluster_version
            api_version = f"{scope.usage.group}/{version or scope.usage.version}"
            kinds.append(crds.kind_of(api_version, self.name, self.plural, namespaced=namespaced))
        return kinds

    def crds(self) -> list[Object]:
        return [*self.provider.crds(), *map(self._crd, self.kinds())]

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        scoped = zip(self.kinds(), self.provider.scopes, strict=True)
        own = [controller.build(self, kind, configs, peers) for kind, configs in scoped]
        return [*own, *self.provider.controllers(peers)]

    def _crd(self, kind: Kind) -> Object:
        wanted = credentials.scoped_schema(self.parameters, namespaced=kind.namespaced)
        spec = crds.fields(
            "The desired state.", _NamespacedSpec if kind.namespaced else _ClusterSpec
        )
        parameters.add_to_spec(spec, wanted)
        if self.init_provider and (initial := parameters.initial_schema(wanted))["properties"]:
            initial["description"] = "Used at creation only, where forProvider has no value."
            spec["properties"]["initProvider"] = initial
        if self.spec:
            self._extend(spec, credentials.scoped_schema(self.spec, namespaced=kind.namespaced))
        references = self._add_references(kind, spec)
        status = crds.status(
            bindable=False,
            atProvider=self._observed_schema(),
            observedGeneration={"type": "integer", "description": "As of the last pass."},
        )
        if "required" not in spec:
            spec["default"] = {}
        return crds.build(
            kind,
            description=wanted.get("description", f"A managed {self.name}."),
            properties={"spec": spec, "status": status},
            required=["spec"],
            categories=["managed", *self.provider.categories],
            columns=[crds.SYNCED_COLUMN, crds.READY_COLUMN, EXTERNAL_NAME_COLUMN, *self.columns],
            references=references,
        )

    def _extend(self, spec: Object, more: Object) -> None:
        if taken := spec["properties"].keys() & more["properties"].keys():
            raise ValueError(f"{self.name}: every managed resource already has spec.{min(taken)}")
        spec["properties"] |= more["properties"]
        if "required" in more:
            spec["required"] = [*spec.get("required", []), *more["required"]]
