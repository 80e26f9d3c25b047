"""Deleting an object, and removing a finalizer from one whose deletion hangs."""

from http import HTTPStatus

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.access import visibility
from xplane_admin.access.rights import Visitor
from xplane_admin.analysis import diagnose, external
from xplane_admin.analysis.terms import Role
from xplane_admin.audit import trail
from xplane_admin.audit.trail import RefusedError, Subject
from xplane_admin.changes import consequences, content, live, permissions
from xplane_admin.changes.results import Deletion, Receipt
from xplane_admin.mirror.models import Resource


def preview(user: Visitor, resource: Resource) -> Deletion:
    with live.vetting(user, "delete", Subject.of(resource)):
        permissions.require(permissions.to_change(user, resource))
    return consequences.of(resource, visibility.resources(user))


def delete(
    user: Visitor, resource: Resource, *, confirm: str, uid: str, reason: str = ""
) -> Receipt:
    """`confirm` is the typed name, and `uid` that of the object that the preview showed."""
    subject = Subject.of(resource)
    with live.vetting(user, "delete", subject, reason):
        permissions.require(permissions.to_change(user, resource))
        _check_typed(resource, confirm)
        client = live.connect(resource.cluster)
        obj = live.read(client, resource, uid)
        if resource.role == Role.MANAGED and external.fate(obj) != external.fate(resource.object):
            raise live.conflict("Its deletion policy has just changed. Look at the preview again.")
    record = trail.begin(user, "delete", subject, reason=reason, diff=content.diff(obj, None))
    done = "The cluster accepted the deletion. Its controllers may take a while to finish."
    return live.send(record, lambda: client.delete(*live.address(resource), uid=uid), done, obj)


def finalizer_cautions(resource: Resource) -> list[str]:
    """What removing each of its finalizers would do."""
    foreign = diagnose.foreign_finalizers(resource.object)
    held = meta.finalizers(resource.object)
    cautions = [_removing(resource, name, held, foreign) for name in held]
    if meta.is_paused(resource.object):
        cautions.append("It is paused, which halts its deletion. Resuming it may be enough.")
    return cautions


def _removing(resource: Resource, name: str, held: list[str], foreign: list[str]) -> str:
    words = f"Removing {name} skips whatever its controller has not yet cleaned up."
    if resource.role != Role.MANAGED or external.fate(resource.object) != "deleted":
        return words
    it = f"the external resource {resource.external_name}".strip()
    providers = [one for one in held if one not in foreign and "crossplane.io" in one]
    if providers and name not in providers:
        return f"{words} The provider's finalizer stays, so the provider then destroys {it}."
    if providers:
        return (
            f"Removing {name}, the provider's own, orphans {it} if that still exists: nothing"
            " will manage or delete it, and it may go on costing money."
        )
    return f"{words} The provider's finalizer is not there, so {it} stays as it is now."


def remove_finalizer(
    user: Visitor, resource: Resource, finalizer: str, *, confirm: str, uid: str, reason: str
) -> Receipt:
    def without(obj: Object) -> Object:
        if not meta.is_deleting(obj):
            message = f"{resource} is not being deleted, so its finalizers stay."
            raise RefusedError("not_deleting", message, HTTPStatus.CONFLICT)
        if finalizer not in meta.finalizers(obj):
            raise live.conflict(f"{resource} has no finalizer {finalizer[:320]!r}.")
        return {"finalizers": [name for name in meta.finalizers(obj) if name != finalizer]}

    verb, subject = "remove_finalizer", Subject.of(resource)
    with live.vetting(user, verb, subject, reason):
        permissions.require(permissions.to_remove_finalizer(user, resource))
        if not reason.strip():
            raise live.invalid("Give a reason for removing a finalizer.")
        _check_typed(resource, confirm)
        client = live.connect(resource.cluster)
        obj = live.read(client, resource, uid)
        diff = content.diff(obj, {**obj, "metadata": obj["metadata"] | without(obj)})
    record = trail.begin(user, verb, subject, reason=reason, diff=diff)
    done = f"Removed the finalizer {finalizer}."
    return live.send(record, lambda: live.amend(client, resource, obj, without), done, obj)


def _check_typed(resource: Resource, confirm: str) -> None:
    if confirm.strip() != resource.name:
        message = f"To confirm, type its name: {resource.name}"
        raise RefusedError("not_confirmed", message, HTTPStatus.BAD_REQUEST)
