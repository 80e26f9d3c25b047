"""Confirming that an external resource whose data is lost may be created again, empty."""

from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Object
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Role
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.trail import AuditSubject
from xplane_admin.changes import live, permissions
from xplane_admin.changes.manifests import content, masks
from xplane_admin.changes.results import Receipt
from xplane_admin.mirror.models import Resource


def is_missing(resource: Resource) -> bool:
    """Whether the provider reports the external resource as lost, and waits for a person."""
    return resource.role == Role.MANAGED and _reports_loss(resource.object)


def recreate(
    user: AnyUser, resource: Resource, *, confirm: str, uid: str, reason: str = ""
) -> Receipt:
    """Tells the provider to create a new, empty external resource. `confirm` is the typed name."""

    def recreate_patch(obj: Object) -> Object:
        if resource.role != Role.MANAGED or not _reports_loss(obj):
            message = f"The provider of {resource} does not report its external resource as lost."
            raise refusals.conflict(message, "not_missing")
        _check_takes_effect(obj)
        # The resource that was adopted is the one that is lost.
        return {"annotations": {meta.RECREATE: "true", meta.ADOPT: None}}

    subject = AuditSubject.of(resource)
    with refusals.audited(user, "recreate", subject, reason):
        refusals.raise_if(permissions.to_recover(user, resource))
        live.check_typed(resource, confirm)
        client = live.connect(resource.cluster)
        obj = live.read(client, resource, uid)
        diff = content.diff(obj, masks.patched(obj, {"metadata": recreate_patch(obj)}))
    record = trail.begin(user, "recreate", subject, reason=reason, diff=diff)
    done = "Its provider will now create a new, empty one."
    return live.send(
        record, lambda: live.patch_metadata(client, resource, obj, recreate_patch), done, obj
    )


def _reports_loss(obj: Object) -> bool:
    """Goes by `Synced`, because a reconcile that fails early leaves `Ready` as it was."""
    reason = conditions.EXTERNAL_MISSING.reason
    return not fields.text(obj, "metadata.deletionTimestamp") and any(
        (fields.text(condition, "type"), fields.text(condition, "reason"))
        == (conditions.SYNCED, reason)
        for condition in fields.mappings(obj, "status.conditions")
    )


def _check_takes_effect(obj: Object) -> None:
    """Refuses a confirmation that the provider would ignore, or act on at some later time."""
    policies = fields.value_at(obj, "spec.managementPolicies")
    if isinstance(policies, list) and "*" not in policies and "Create" not in policies:
        raise refusals.conflict("Its spec.managementPolicies forbid a create. Add Create first.")
    if meta.is_paused(obj):
        raise refusals.conflict("It is paused, so its provider is not looking. Resume it first.")
    if meta.annotations(obj).get(meta.RECREATE) == "true":
        raise refusals.conflict(
            f"It already has the annotation {meta.RECREATE}. If its provider does not act on that,"
            " the annotation was set before the loss: remove it, and then confirm again."
        )
