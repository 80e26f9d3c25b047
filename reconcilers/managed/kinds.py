"""Declaring a classic managed kind, which claims can bind to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

from reconcilers.managed import controller, credentials, parameters
from reconcilers.managed.config_lookup import ClassicProviders
from reconcilers.managed.declaration import EXTERNAL_NAME_COLUMN, ManagedDeclaration
from reconcilers.managed.policy import Action
from reconcilers.managed.provider import P
from reconcilers.resource import crds, schema
from reconcilers.resource.crds import Column, NameRef, NamespacedRef, ObjectRef
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration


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
    """The uid of the connection Secret."""


class _SecretRef(NamespacedRef):
    key: str | None = None
    """Use only this entry of the Secret."""


class _ProviderSpec(Model):
    credentials_secret_ref: _SecretRef | None = None
    """The Secret that holds the credentials."""


@dataclass(frozen=True, eq=False)
class ManagedKind(ManagedDeclaration[P]):
    """A cluster-scoped kind whose objects each stand for one external resource.

    Every API group also gets a kind `Provider`, which says where the credentials are.
    """

    classic: ClassVar[bool] = True

    api_version: str
    name: str

    @cached_property
    def kind(self) -> Kind:
        return crds.kind_of(self.api_version, self.name, self.plural, namespaced=False)

    @cached_property
    def provider_kind(self) -> Kind:
        return crds.kind_of(self.api_version, "Provider", namespaced=False)

    def kinds(self) -> Sequence[Kind]:
        return [self.kind]

    def crds(self) -> list[Object]:
        return [self._provider_crd(), self._managed_crd()]

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        return [controller.build(self, self.kind, ClassicProviders(self.provider_kind), peers)]

    def _managed_crd(self) -> Object:
        wanted = credentials.scoped_schema(self.parameters, namespaced=False)
        spec = parameters.add_to_spec(crds.fields("The desired state.", _Spec), wanted)
        references = self._add_references(self.kind, spec)
        status = crds.status(
            connectionDetails=schema.of(_Published), atProvider=self._observed_schema()
        )
        return crds.build(
            self.kind,
            description=wanted.get("description", f"A managed {self.name}."),
            properties={"spec": spec, "status": status},
            required=["spec"],
            categories=["managed"],
            columns=[
                *crds.STATUS_COLUMNS,
                Column("CLASS", ".spec.classRef.name"),
                EXTERNAL_NAME_COLUMN,
                *self.columns,
            ],
            references=references,
        )

    def _provider_crd(self) -> Object:
        return crds.build(
            self.provider_kind,
            description="Says where the credentials for an external system are.",
            properties={"spec": crds.fields("Where the credentials are.", _ProviderSpec)},
            categories=["provider"],
            columns=[Column("SECRET", ".spec.credentialsSecretRef.name")],
        )
