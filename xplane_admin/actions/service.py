"""Planning and starting actions, for pages and REST. Nothing here calls a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import structlog
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from reconcilers.resource import meta
from xplane_admin.access import rights, visibility
from xplane_admin.access.models import Level
from xplane_admin.access.rights import Visitor
from xplane_admin.actions import reconcile, tasks
from xplane_admin.actions.models import MAX_REASON, Action, ActionTarget, Outcome, State, Verb
from xplane_admin.audit.trail import RefusedError
from xplane_admin.mirror import graph
from xplane_admin.mirror.models import Resource, ResourceKind

log = structlog.get_logger(__name__)

MAX_TARGETS = 5000


@dataclass(frozen=True)
class Plan:
    """What an action would do. Its targets are unsaved, and either pending or skipped."""

    user: Visitor
    verb: Verb
    resource: Resource
    tree: bool
    targets: Sequence[ActionTarget]


def actions(user: Visitor) -> QuerySet[Action]:
    """The actions that the user may see, newest first."""
    return Action.objects.prefetch_related("targets").filter(
        Q() if rights.of(user).allows(Level.VIEWER) else Q(user_id=user.pk or 0)
    )


def refusal(user: Visitor, resource: Resource) -> RefusedError | None:
    """Why the user cannot act on the resource, if they cannot."""
    if not settings.XPLANE_ALLOW_ACTIONS:
        return RefusedError(
            "actions_disabled",
            "This console is read-only. To allow actions, start it with --allow-actions,"
            " or set XPLANE_ALLOW_ACTIONS=true for web and the workers.",
        )
    if not rights.of(user).allows(Level.OPERATOR, resource.cluster_id, resource.owner_namespace):
        return RefusedError("permission_denied", f"You may not act on {resource}.")
    return None


def plan(user: Visitor, verb: Verb, resource: Resource, *, tree: bool = False) -> Plan:
    """Works out the targets and stores nothing. Raises `RefusedError`."""
    if refused := refusal(user, resource):
        raise refused
    visible = visibility.resources(user).defer("object")
    rows = graph.tree(resource, visible) if tree else [resource]
    if len(rows) > MAX_TARGETS:
        raise RefusedError(
            "too_many_targets", f"An action takes {MAX_TARGETS} objects at most, not {len(rows)}."
        )
    kinds = ResourceKind.objects.select_related("cluster").in_bulk(
        {row.resource_kind_id for row in rows}
    )
    paused = set(
        Resource.objects.filter(
            id__in=[row.id for row in rows],
            object__metadata__annotations__contains={meta.PAUSED: "true"},
        ).values_list("id", flat=True)
    )
    targets = []
    # A kind that was uninstalled a moment ago took its rows with it.
    for position, row in enumerate(row for row in rows if row.resource_kind_id in kinds):
        target = _target(row, kinds[row.resource_kind_id], position)
        if why := reconcile.why_not(row.role) or (reconcile.PAUSED if row.id in paused else ""):
            target.outcome, target.detail = Outcome.SKIPPED, why
        targets.append(target)
    return Plan(user, verb, resource, tree, targets)


def start(plan: Plan, *, reason: str = "") -> Action:
    """Records the action and wakes a worker. Raises `RefusedError`."""
    if len(reason) > MAX_REASON or "\0" in reason:
        raise RefusedError("invalid", f"A reason is text of {MAX_REASON} characters at most.")
    for target in plan.targets:
        if target.detail == reconcile.PAUSED:
            # The mirror may be behind a resume, so the live object has the last word.
            target.outcome, target.detail = Outcome.PENDING, ""
    has_work = any(target.outcome == Outcome.PENDING for target in plan.targets)
    with transaction.atomic():
        action = Action.objects.create(
            verb=plan.verb,
            user_id=plan.user.pk,
            username=plan.user.get_username(),
            reason=reason,
            resource_id=plan.resource.id,
            tree=plan.tree,
            state=State.PENDING if has_work else State.DONE,
            finished_at=None if has_work else Now(),
        )
        for target in plan.targets:
            target.action = action
        ActionTarget.objects.bulk_create(plan.targets, batch_size=1000)
        if has_work:
            transaction.on_commit(tasks.wake)
    log.info("action started", action=str(action.id), verb=action.verb, user=action.username)
    action.refresh_from_db()
    return action


def _target(row: Resource, kind: ResourceKind, position: int) -> ActionTarget:
    return ActionTarget(
        position=position,
        resource_id=row.id,
        cluster=row.cluster_id,
        server=kind.cluster.server,
        group=row.group,
        version=kind.version,
        kind=row.kind,
        plural=kind.plural,
        namespace=row.namespace,
        name=row.name,
        uid=row.uid,
        owner_namespace=row.owner_namespace,
        ours=kind.ours,
    )
