"""The action buttons and the latest action that a resource's page shows."""

from datetime import timedelta
from typing import Any

from django.db.models import Case, When
from django.utils import timezone

from reconcilers.resource import meta
from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import queries, schedules, services, waiting
from xplane_admin.actions.models import Action, ActionState, Outcome, Verb
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.diagnosis import causes
from xplane_admin.mirror.models import Resource

TARGETS_SHOWN = 8
PROMINENT_FOR = timedelta(minutes=10)
"""How long the outcome of an action stays at the top of the page."""


def available_actions(user: AnyUser, resource: Resource) -> dict[str, Any]:
    """The template context for a resource's action buttons and its latest action."""
    refusal = services.refusal(user, resource)
    pausable = not services.why_not(Verb.PAUSE, resource)
    paused = pausable and (meta.is_paused(resource.object) or schedules.is_stopped(resource.object))
    paused_by = _paused_by(user, resource) if paused else None
    return {
        "may_act": not refusal,
        "refusal": services.why_not(Verb.RECONCILE, resource) or refusal,
        "futile": resource.cause and not causes.reconcile_can_help(resource.cause["code"]),
        "has_tree": resource.role in (Role.CLAIM, Role.COMPOSITE),
        "pausable": pausable,
        "paused": paused,
        "paused_by": paused_by,
        "may_undo": paused_by and not services.undo_refusal(user, paused_by),
        **_latest(user, resource, unless=paused_by),
    }


def _latest(user: AnyUser, resource: Resource, unless: Action | None) -> dict[str, Any]:
    mine = queries.targets(user).filter(resource_id=resource.id, uid=resource.uid)
    action = Action.objects.filter(id__in=mine.values("action")).first()
    if action is None:
        return {}
    targets = queries.targets(user).filter(action=action)
    itself_first = Case(When(resource_id=resource.id, then=0), default=1)
    recent = timezone.now() - action.created_at < PROMINENT_FOR
    return {
        "action": action,
        "action_targets": targets.order_by(itself_first, "position")[:TARGETS_SHOWN],
        "action_size": targets.count(),
        "action_is_prominent": action.state != ActionState.DONE or (recent and action != unless),
    }


def _paused_by(user: AnyUser, resource: Resource) -> Action | None:
    """The action that made the resource's current pause, as far as the mirror can tell."""
    if waiting.PAUSED_BY not in meta.annotations(resource.object):
        return None
    written = queries.targets(user).filter(
        resource_id=resource.id,
        uid=resource.uid,
        action__verb__in=[Verb.PAUSE, Verb.RESUME],
        outcome__in=[Outcome.APPLIED, Outcome.UNCONFIRMED],
    )
    last = written.select_related("action").order_by("-action__created_at").first()
    if last is None or last.action.verb != Verb.PAUSE:
        return None
    # kubectl leaves our annotation behind when it resumes, so a second pause may be anybody's.
    pauses = visibility.history(user).filter(
        resource_id=resource.id, reason="ReconcilePaused", recorded_at__gt=last.action.created_at
    )
    return last.action if pauses.count() < 2 else None
