"""Tells which edits of a classic claim have no effect on its managed resource.

A classic claim's class and settings are read once, when its managed resource is created.
"""

from dataclasses import dataclass

from reconcilers.claims import edits
from reconcilers.resource import conditions
from reconcilers.resource.keys import Object
from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Role
from xplane_admin.changes.deletion import impact
from xplane_admin.changes.deletion.cascade_sources import is_classic_claim
from xplane_admin.changes.results import DeletionEffect
from xplane_admin.mirror.models import Resource, ResourceKind


@dataclass(frozen=True)
class InForce:
    """The class and the reclaim policy that a claim's managed resource was created with."""

    resource: Resource
    class_name: str
    policy: str
    destroys: bool
    """Whether deleting the claim destroys the external resource."""

    def __str__(self) -> str:
        origin = f", which was made from the class {self.class_name}" if self.class_name else ""
        effect = "destroys the external resource with its data"
        return (
            f"The claim has {self.resource}{origin}. The policy in force is {self.policy}: deleting"
            f" this claim {effect if self.destroys else 'keeps the external resource'}."
            " An admin can change that on the resource itself."
        )


def in_force(user: AnyUser, claim: Resource) -> InForce | None:
    """The settings of a classic claim's resource, or None if an edit could still change them."""
    if not is_classic_claim(claim.resource_kind):
        return None
    members = impact.of(claim, visibility.resources(user)).members
    bound = next((one for one in members if one.resource.role == Role.MANAGED), None)
    if bound is None:
        return None
    row = Resource.objects.get(id=bound.resource.id)
    # Our controller applies edits until something is provisioned. Crossplane's never does.
    if claim.resource_kind.ours and edits.takes_effect(claim.object, row.object):
        return None
    policy = fields.text(row.object, "spec.reclaimPolicy") or "Retain"
    class_name = fields.text(row.object, "spec.classRef.name")
    return InForce(row, class_name, policy, bound.external is DeletionEffect.DELETED)


def has_ignored_edit(claim: Resource) -> bool:
    """Whether a classic claim asks for something other than what its resource was made from."""
    if not is_classic_claim(claim.resource_kind):
        return False
    if any(one["reason"] == conditions.NO_EFFECT.reason for one in claim.conditions):
        return True
    asked = fields.text(claim.object, "spec.classRef.name")
    bound = Resource.objects.filter(parent_id=claim.id, role=Role.MANAGED)
    made_from = bound.values_list("object__spec__classRef__name", flat=True).first()
    return bool(asked and made_from and asked != made_from)


def note_on_edit(user: AnyUser, kind: ResourceKind, before: Object, after: Object) -> str:
    """The dry run's note about an edit that the claim's resource will not follow, or ""."""
    if not is_classic_claim(kind):
        return ""
    ignored = edits.changed_fields(*(fields.mapping(obj, "spec") for obj in (before, after)))
    claim = visibility.resources(user).filter(uid=before["metadata"]["uid"]).first()
    if not (ignored and claim and (settled := in_force(user, claim))):
        return ""
    paths = " and ".join(f"spec.{name}" for name in ignored)
    return f"The change of {paths} has no effect. {settled}"
