"""One way to satisfy a claim: a class kind, and the managed kind that it makes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from reconcilers.resource import meta, names
from reconcilers.resource.keys import Key, Kind, Object


@dataclass(frozen=True)
class ClassBinding:
    class_kind: Kind
    resource_kind: Kind
    configure: Callable[[Object, Object], Object]
    """Computes the managed resource's parameters from a claim's spec and a class's parameters."""
    assigns_external_name: bool

    def build(self, claim: Object, class_: Object) -> Object:
        """The manifest of the managed resource that this class makes for this claim."""
        template = class_["specTemplate"]
        name = requested_name(claim)
        spec = {
            "providerRef": template["providerRef"],
            "reclaimPolicy": template.get("reclaimPolicy") or "Delete",
            "deletionPolicy": template.get("deletionPolicy"),
            "writeConnectionSecretToRef": {
                "namespace": template["writeConnectionSecretsToNamespace"],
                "name": claim["metadata"]["uid"],
            },
            "claimRef": pointer_to(claim),
            "classRef": pointer_to(class_),
            "forProvider": self.configure(claim["spec"], template.get("forProvider") or {}),
        }
        return {
            "apiVersion": self.resource_kind.api_version,
            "kind": self.resource_kind.kind,
            "metadata": {
                "name": provisioned_key(claim).name,
                "labels": {meta.MADE_FOR: claim_label(claim["kind"], Key.of(claim))},
                "annotations": {meta.EXTERNAL_NAME: name} if name else {},
            },
            "spec": {field: value for field, value in spec.items() if value is not None},
        }


def provisioned_key(claim: Object) -> Key:
    """The key of the managed resource that is made for a claim.

    The name is derived from the claim's uid, so a crash cannot make two resources or lose one.
    """
    key = Key.of(claim)
    return Key("", names.derive(f"{key.namespace}-{key.name}", claim["metadata"]["uid"]))


def requested_name(claim: Object) -> str:
    """The external name that the claim's author asks for. The default name, which the reconciler
    copies to the claim, asks for nothing."""
    name = meta.external_name(claim)
    return "" if name == provisioned_key(claim).name else name


def claim_label(kind: str, key: Key) -> str:
    """The value of `meta.MADE_FOR`. Unlike the resource's name, it needs no uid."""
    return hashlib.sha256(f"{kind}/{key}".encode()).hexdigest()[:32]


def pointer_to(obj: Object) -> Object:
    """A reference without a uid, which therefore still holds after a restore from backup."""
    return {field: value for field, value in meta.reference_to(obj).items() if field != "uid"}
