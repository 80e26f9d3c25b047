"""Creates that were interrupted, and whose result only a person can find out."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Object
from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import adoptions
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.objects import adoption, external
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.trail import AuditSubject
from xplane_admin.changes import live, permissions
from xplane_admin.changes.manifests import content, masks
from xplane_admin.changes.results import Receipt
from xplane_admin.mirror.models import Event, Resource, ResourceQuerySet

# Every create looks unfinished while it runs. Providers allow a reconcile minutes at most.
LONGEST_CREATE = timedelta(minutes=10)
MAX_EXTERNAL_NAME = 2048

_GAVE_UP = "cannot determine creation result"


def interrupted(user: AnyUser) -> ResourceQuerySet:
    """The managed resources whose create was interrupted, oldest first.

    Paused and deleting resources are included, although their health hides the problem.
    """
    rows = visibility.resources(user).filter(role=Role.MANAGED)
    # An index gives each of the two sets, so that no other resource's object is unpacked.
    creating = rows.filter(facts__has_key="creating").exclude(health=Health.HEALTHY)
    suspects = creating, rows.filter(labels__has_key=adoption.LABEL)
    columns = "id", "object__metadata", "object__status__conditions"
    stuck = [
        id
        for some in suspects
        for id, metadata, reported in some.values_list(*columns)
        if _is_stuck(id, {"metadata": metadata, "status": {"conditions": reported}})
    ]
    return rows.filter(id__in=stuck).order_by("since", "id")


def is_interrupted(resource: Resource) -> bool:
    """Whether the resource's create was interrupted, and has not been recovered yet."""
    return resource.role == Role.MANAGED and _is_stuck(resource.id, resource.object)


def recover(
    user: AnyUser,
    resource: Resource,
    *,
    external_name: str | None,
    uid: str,
    began: str = "",
    reason: str = "",
) -> Receipt:
    """Adopts the external resource `external_name`. None confirms that the create made nothing.

    `began` is when the create that the user looked into began. The default comes from the mirror.
    """
    adopt = external_name is not None
    name = (external_name or "").strip()
    shown = meta.parse_time(began or adoption.create_began(resource.object))

    def recovery_patch(obj: Object) -> Object:
        if resource.role != Role.MANAGED or not _is_stuck(resource.id, obj):
            running = resource.role == Role.MANAGED and meta.is_create_unfinished(obj)
            state = "may still be creating" if running else "has no interrupted create"
            raise refusals.conflict(f"{resource} {state}.", "not_interrupted")
        if meta.parse_time(adoption.create_began(obj)) != shown:
            raise refusals.conflict("Another create has been interrupted since. Look again.")
        if adoption.is_waiting(obj) and not adoption.is_waiting(resource.object):
            message = f"{resource} has no interrupted create: somebody has just adopted one."
            raise refusals.conflict(message, "not_interrupted")
        if adopt:
            patch = adoptions.start(obj, name, ours=resource.resource_kind.ours)
        else:
            patch = adoptions.abandon(obj)
        # crossplane-runtime filters out a change that only removes the pending stamp.
        wake = {meta.CREATE_PENDING: None, meta.RECONCILE_REQUESTED: meta.micro_timestamp()}
        return patch | {"annotations": patch["annotations"] | wake}

    verb, subject = "adopt" if adopt else "retry_create", AuditSubject.of(resource)
    with refusals.audited(user, verb, subject, reason):
        # Whoever may not adopt may not overrule an adoption either.
        decides = adopt or adoption.is_waiting(resource.object)
        refusals.raise_if(permissions.to_recover(user, resource, adopt=decides))
        if adopt:
            _check_name(name)
        client = live.connect(resource.cluster)
        obj = live.read(client, resource, uid)
        after = masks.patched(obj, {"metadata": recovery_patch(obj)})
        if adopt:
            _check_unclaimed(user, resource, after)
    record = trail.begin(user, verb, subject, reason=reason, diff=content.diff(obj, after))
    done = _success_message(obj, adopt=adopt)
    return live.send(
        record, lambda: live.patch_metadata(client, resource, obj, recovery_patch), done, obj
    )


def _success_message(obj: Object, *, adopt: bool) -> str:
    if meta.is_paused(obj):
        return "It is released, but paused. Resume it for its provider to go on."
    if meta.is_deleting(obj):
        return "Its provider will now go on with the deletion."
    if adopt:
        return "Its provider will now look for that resource, and will not create another."
    return "Its provider will now create it again."


def _is_stuck(id: UUID, obj: Object) -> bool:
    if adoption.is_waiting(obj):
        return True
    if not meta.is_create_unfinished(obj):
        return False
    began = meta.parse_time(adoption.create_began(obj)) or meta.NEVER
    return datetime.now(UTC) - began > LONGEST_CREATE or _has_moved_on(id, obj, began)


def _has_moved_on(id: UUID, obj: Object, began: datetime) -> bool:
    """Whether the provider has reconciled the resource again since it began the create."""
    for condition in fields.mappings(obj, "status.conditions"):
        since = fields.time(condition, "lastTransitionTime") or began
        # An error from before this create began is about an earlier one.
        if _GAVE_UP in fields.text(condition, "message") and since >= began:
            return True
        is_pause = fields.text(condition, "reason") == conditions.RECONCILE_PAUSED.reason
        if is_pause and since > began:
            return True
    # If two creates in a row are interrupted, the condition keeps the time of the first.
    events = Event.objects.filter(resource_id=id, resource_uid=fields.text(obj, "metadata.uid"))
    return events.filter(message__contains=_GAVE_UP, last_seen__gt=began).exists()


def _check_name(name: str) -> None:
    if not name or len(name) > MAX_EXTERNAL_NAME or not name.isprintable():
        raise refusals.invalid(
            f"An external name is one line of 1 to {MAX_EXTERNAL_NAME} characters."
        )
    masks.check_unmasked(name, "The external name")


def _check_unclaimed(user: AnyUser, resource: Resource, after: Object) -> None:
    """Raises if another resource manages the external resource. The two would overwrite each
    other's changes, and deleting either would destroy it for both."""
    info = KindInfo(resource.resource_kind.api_kind, Role.MANAGED)
    if not (identity := external.identity(resource.cluster_id, after, info)):
        return
    others = visibility.resources(user).filter(external_key=identity.key).exclude(id=resource.id)
    for other in others.defer("object"):
        if external.same(identity.place, other.external_place or {}):
            message = f"{other} in {other.cluster_id} already manages that external resource."
            raise refusals.conflict(message, "already_managed")
