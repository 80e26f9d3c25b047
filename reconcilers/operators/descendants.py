"""How a descendant is tied to its owner."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from reconcilers.kube import managed_fields
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object, group_of

OWNER_UID = "xplane-admin.dev/owner-uid"
OPERATOR = "xplane-admin.dev/operator"
FINALIZER_PREFIX = "descendants.xplane-admin.dev/"
PRIMARY = "operator-sdk/primary-resource"
PRIMARY_TYPE = "operator-sdk/primary-resource-type"


class AnyKind(Enum):
    ANY_KIND = "any kind"


ANY_KIND = AnyKind.ANY_KIND
"""As an operator's `descendants`: every kind that the cluster serves."""


@dataclass(frozen=True)
class OwnedResourceSpec:
    """The descendants that an operator has declared."""

    owner: Kind
    kinds: Sequence[Kind]
    other_namespaces: bool
    any_kind: bool = False
    delete_remote: bool = True
    """Whether deleting the owner deletes the descendants that Kubernetes would not collect."""

    def can_be_remote(self, kind: Kind) -> bool:
        return self.owner.namespaced and (self.other_namespaces or not kind.namespaced)


@dataclass
class Descendant:
    kind: Kind
    manifest: Object
    group: int = 0
    owned: bool = True
    block_owner_deletion: bool = False

    @property
    def id(self) -> tuple[str, Key]:
        return self.kind.name, Key.of(self.manifest)

    def is_remote(self, owner: Object) -> bool:
        """Whether it is owned across namespaces or scopes, where owner references fail."""
        return self.owned and Key.of(owner).namespace not in ("", Key.of(self.manifest).namespace)

    def linked(self, owner: Object, operator: str) -> Object:
        """The manifest, with the labels and the reference or annotations that name its owner."""
        obj = copy.deepcopy(managed_fields.without_reported_status(self.manifest))
        metadata = obj["metadata"]
        for field in meta.SET_BY_THE_SERVER:
            metadata.pop(field, None)
        metadata["labels"] = meta.labels(obj) | {meta.MANAGED_BY: meta.MANAGER}
        if not self.owned:
            return obj
        metadata["labels"] |= {OWNER_UID: owner["metadata"]["uid"], OPERATOR: operator}
        if self.is_remote(owner):
            link = {PRIMARY: str(Key.of(owner)), PRIMARY_TYPE: _type_of(owner)}
            metadata["annotations"] = meta.annotations(obj) | link
        else:
            meta.set_controller(obj, owner)
            for reference in metadata["ownerReferences"]:
                if reference.get("controller"):
                    reference["blockOwnerDeletion"] = self.block_owner_deletion
        return obj


def must_be_free(current: Object, owner: Object) -> None:
    """Raises if another owner controls the object, by an owner reference or by annotations."""
    annotations = meta.annotations(current)
    if (other := meta.controller_of(current)) and not meta.is_controlled_by(current, owner):
        holder = f"{other['kind']} {other['name']}"
    elif PRIMARY in annotations and not _is_annotated(current, owner):
        holder = f"{annotations.get(PRIMARY_TYPE)} {annotations[PRIMARY]}"
    else:
        return
    raise meta.AlreadyControlledError(f"it is already controlled by {holder}")


def belongs_to(obj: Object, owner: Object) -> bool:
    """Whether `owner` owns the object. Labels do not count, because controllers copy them."""
    if meta.controller_of(obj):
        return meta.is_controlled_by(obj, owner)
    return _is_annotated(obj, owner)


def owners(kind: Kind, obj: Object) -> list[Key]:
    """The key of the object's owner, if it has an owner of that kind."""
    # What Operator SDK's Ansible made has an owner, but no controller.
    controller = meta.controller_of(obj)
    references = [controller] if controller else obj["metadata"].get("ownerReferences") or []
    if names := [each["name"] for each in references if kind.matches(each)]:
        return [Key(Key.of(obj).namespace if kind.namespaced else "", name) for name in names]
    annotations = meta.annotations(obj)
    namespace, _, name = annotations.get(PRIMARY, "").partition("/")
    if namespace and name and annotations.get(PRIMARY_TYPE) == _type(kind.kind, kind.group):
        return [Key(namespace, name)]
    return []


def _is_annotated(obj: Object, owner: Object) -> bool:
    annotations = meta.annotations(obj)
    return (annotations.get(PRIMARY), annotations.get(PRIMARY_TYPE)) == (
        str(Key.of(owner)),
        _type_of(owner),
    )


def _type_of(obj: Object) -> str:
    return _type(obj["kind"], group_of(obj["apiVersion"]))


def _type(kind: str, group: str) -> str:
    return f"{kind}.{group}" if group else kind
