"""Declaring a managed kind: its CRDs and its controller follow from the types."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal

from reconcilers.kube.client import Query
from reconcilers.managed import secrets, session
from reconcilers.managed.loop import Loop
from reconcilers.managed.policy import Action
from reconcilers.managed.provider import External, P
from reconcilers.managed.references import Reference
from reconcilers.resource import crds, meta, schema
from reconcilers.resource.crds import Column, NameRef, NamespacedRef, ObjectRef
from reconcilers.resource.keys import SECRET, Key, Kind, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Backoff, Controller, Dependency
from reconcilers.runtime.plugins import Declaration
from reconcilers.runtime.subject import is_settled


class SharedSpec(Model):
    """The fields that a class passes on to the resources made from it."""

    provider_ref: NameRef
    """The Provider whose credentials are used."""
    reclaim_policy: Literal["Delete", "Retain"] | None = None
    """Delete removes the managed resource with its claim, and the external resource with that.
    Unset means Retain on a managed resource, and Delete on a class."""
    deletion_policy: Literal["Delete", "Orphan"] | None = None
    """If set, this alone decides whether the external resource goes with the managed resource."""


class _Spec(SharedSpec):
    management_policies: list[Action] = ["*"]
    """What may be done to the external resource. An empty list pauses it."""
    write_connection_secret_to_ref: NamespacedRef | None = None
    """The Secret to write connection details to."""
    claim_ref: ObjectRef | None = None
    """The claim that it is bound to or was made for. Written by the controller."""
    class_ref: ObjectRef | None = None
    """The class that it was made from. Only a record."""


class _Published(Model):
    secret_uid: str | None = None
    """Of the connection Secret."""


class _SecretRef(NamespacedRef):
    key: str | None = None
    """Use only this entry of the Secret."""


class _ProviderSpec(Model):
    credentials_secret_ref: _SecretRef | None = None
    """The Secret that holds the credentials."""


@dataclass(frozen=True, eq=False)
class ManagedKind(Generic[P]):
    """A cluster-scoped kind whose objects each stand for one external resource.

    Every API group also gets a kind `Provider`, which says where the credentials are.
    """

    api_version: str
    name: str
    _: KW_ONLY
    parameters: type[P]
    """The type of `spec.forProvider`. Its docstring describes the kind."""
    external: Callable[[], External[P]]
    """Usually the class that has the four operations."""
    at_provider: type[Model] | None = None
    """The type of `status.atProvider`."""
    references: Mapping[str, "ManagedKind[Any]"] = field(default_factory=dict)
    """Parameters that can take the external name of another resource, and of which kind."""
    plural: str | None = None
    assigns_external_name: bool = False
    """The external system picks the identifier, and create returns it."""
    safe_to_recreate: bool = False
    """Observe finds whatever an interrupted create left, so a crash needs no person to look."""
    creation_grace: float = 30
    """For this many seconds after a create, a resource that is not found is waited for."""
    poll: float = 60
    timeout: float = 60
    """For all of one pass's calls to the provider together."""

    @cached_property
    def kind(self) -> Kind:
        return crds.kind_of(self.api_version, self.name, self.plural, namespaced=False)

    @cached_property
    def _provider_kind(self) -> Kind:
        return crds.kind_of(self.api_version, "Provider", namespaced=False)

    def __post_init__(self) -> None:
        if self.assigns_external_name and self.safe_to_recreate:
            raise ValueError(f"{self.name}: a name that create assigns cannot be found again")
        for name in self.references:
            parameter = self.parameters.model_fields.get(name)
            if parameter is None or parameter.default is not None:
                raise ValueError(f"{self.name}: {name} must be a parameter that defaults to None")
        if isinstance(self.external, type):
            session.check_provider(self.external)
        self.crds()  # a type that no CRD can hold fails here, at import

    def crds(self) -> list[Object]:
        return [self._provider_crd(), self._managed_crd()]

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        loop = Loop(
            kind=self.kind,
            provider_kind=self._provider_kind,
            parameters=self.parameters,
            at_provider=self.at_provider or Model,
            external=self.external,
            references=self._references(),
            assigns_external_name=self.assigns_external_name,
            safe_to_recreate=self.safe_to_recreate,
            creation_grace=self.creation_grace,
            poll=self.poll,
            timeout=self.timeout,
        )
        controller = Controller(
            self.kind.name,
            Query(self.kind),
            loop.reconcile,
            owns=[self.kind, self._provider_kind],
            watches=[Query(self._provider_kind, metadata_only=True), secrets.WRITTEN_BY_US],
            depends_on=self._dependencies,
            settled=is_settled,
            poll=self.poll,
            backoff=Backoff(first=1, cap=60),
            timeout=self.timeout * 1.5,  # leaves time to record that the provider timed out
        )
        return [controller]

    def _dependencies(self, obj: Object) -> Iterator[Dependency]:
        yield Dependency(self._provider_kind, Key("", obj["spec"]["providerRef"]["name"]))
        if secret := secrets.key_of(obj):
            yield Dependency(SECRET, secret, only_deletion=True)

    def _references(self) -> list[Reference]:
        fields = self.parameters.model_fields
        return [
            Reference(fields[name].alias or name, target.kind)
            for name, target in self.references.items()
        ]

    def _managed_crd(self) -> Object:
        parameters = schema.of(self.parameters)
        for reference in self._references():
            parameters["properties"] |= reference.properties()
        observed = schema.of(self.at_provider) if self.at_provider else None
        status = crds.status(
            connectionDetails=schema.of(_Published),
            atProvider=observed or {"type": "object", **schema.ANYTHING},
        )
        external_name = meta.EXTERNAL_NAME.replace(".", r"\.")
        return crds.build(
            self.kind,
            description=parameters.get("description", f"A managed {self.name}."),
            properties={
                "spec": with_parameters("The desired state.", _Spec, parameters),
                "status": status,
            },
            required=["spec"],
            categories=["managed"],
            columns=[
                *crds.STATUS_COLUMNS,
                Column("CLASS", ".spec.classRef.name"),
                Column("EXTERNAL-NAME", f".metadata.annotations.{external_name}"),
            ],
        )

    def _provider_crd(self) -> Object:
        return crds.build(
            self._provider_kind,
            description="Says where the credentials for an external system are.",
            properties={"spec": crds.fields("Where the credentials are.", _ProviderSpec)},
            categories=["provider"],
            columns=[Column("SECRET", ".spec.credentialsSecretRef.name")],
        )


def with_parameters(description: str, spec: type[SharedSpec], parameters: Object) -> Object:
    """A spec with `forProvider`, which can be left out if every parameter can."""
    result = crds.fields(description, spec, forProvider=parameters)
    if parameters.get("required"):
        result["required"].append("forProvider")
    else:
        parameters["default"] = {}
    return result
