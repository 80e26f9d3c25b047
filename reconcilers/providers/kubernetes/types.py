"""The fields of an Object."""

from typing import Any, Literal

from pydantic import Field

from reconcilers import Model


class Parameters(Model):
    """One object of any kind, kept in a Kubernetes cluster."""

    manifest: dict[str, Any]
    """The object to keep in the cluster. Its name defaults to this Object's."""
    deletion_propagation_policy: Literal["Background", "Foreground", "Orphan"] = "Background"
    """Whether the objects that it owns are deleted after it, before it, or not at all."""


class Readiness(Model):
    policy: Literal["SuccessfulCreate", "DeriveFromObject", "AllTrue", "DeriveFromCelQuery"] = (
        "SuccessfulCreate"
    )
    """Ready once the object exists, is itself Ready, has only true conditions, or fits celQuery."""
    cel_query: str = Field("", max_length=4096)
    """A CEL expression over `object`. Only for the policy DeriveFromCelQuery."""


class Target(Model):
    api_version: str = ""
    """By default, this Object's own."""
    kind: str = "Object"
    name: str
    namespace: str = ""
    """For a namespaced Object, its own, which is also the default."""


class Source(Target):
    field_path: str
    """The field to copy."""


class Reference(Model):
    depends_on: Target | None = None
    """An object that must exist first, and that cannot be deleted until this Object is."""
    patches_from: Source | None = None
    """A dependency from which a field is also copied into the manifest."""
    to_field_path: str = ""
    """Where in the manifest the copy goes. By default, at the path that it came from."""


class ConnectionDetail(Model):
    api_version: str
    kind: str
    name: str
    namespace: str = ""
    """By default, that of a namespaced Object."""
    uid: str = ""
    """If given, the object must have this uid."""
    resource_version: str = ""
    """If given, the object must be at this version."""
    field_path: str
    """The field to publish. One under a Secret's `data` is decoded first."""
    to_connection_secret_key: str = Field(pattern=r"^[-._a-zA-Z0-9]+$", max_length=253)
    """Its key in the connection Secret."""


class Spec(Model):
    readiness: Readiness = Readiness()
    """When this Object counts as Ready."""
    references: list[Reference] = Field([], max_length=64)
    """Objects beside this one, in the control plane, that it needs."""
    connection_details: list[ConnectionDetail] = Field([], max_length=64)
    """Fields of objects in the manifest's cluster, to copy to writeConnectionSecretToRef."""
    watch: bool = False
    """Follow changes to the object and to the references within seconds, not at the next poll."""


class Observed(Model):
    manifest: dict[str, Any] | None = None
    """The object as the cluster has it, without the values of any Secret."""
    held: list[Target] | None = None
    """The referenced objects whose deletion this Object holds up."""
