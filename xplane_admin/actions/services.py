"""Previewing, starting and cancelling actions, for pages and REST. Nothing here calls a cluster.

`plan`, `start` and `cancel` raise `RefusedError`, and record the refusal: keep them out of
transactions.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from http import HTTPStatus
from uuid import UUID

import structlog
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models.functions import Now

from xplane_admin.access import rights, visibility
from xplane_admin.access.models import Level
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import planning, state, tasks, undo, waiting
from xplane_admin.actions.models import (
    DEFAULT_RATE,
    MAX_RATE,
    MAX_REASON,
    Action,
    Outcome,
    State,
    Verb,
)
from xplane_admin.actions.planning import invalid, problem_code
from xplane_admin.actions.queries import actions, filter_of, progress, targets
from xplane_admin.actions.requests import MAX_TARGETS, ActionPlan, ActionRequest, digest_of
from xplane_admin.audit import trail
from xplane_admin.audit.trail import RefusedError
from xplane_admin.mirror.models import Resource

__all__ = [
    "ActionPlan",
    "ActionRequest",
    "PlanChangedError",
    "actions",
    "cancel",
    "cancel_refusal",
    "check_key",
    "continuation",
    "filter_of",
    "plan",
    "problem_code",
    "progress",
    "refusal",
    "rest_of",
    "start",
    "targets",
    "undo_refusal",
    "why_not",
]

log = structlog.get_logger(__name__)

MAX_KEY = 200


class PlanChangedError(RefusedError):
    """The plan that was confirmed is not the present one, which is `plan`."""

    def __init__(self, plan: ActionPlan) -> None:
        message = "The targets, or what would happen to them, have changed since the preview."
        super().__init__("targets_changed", message, HTTPStatus.CONFLICT)
        self.plan = plan


def check_key(key: str) -> None:
    if len(key) > MAX_KEY or not key.isprintable():
        raise invalid(f"An idempotency key has {MAX_KEY} printable characters at most.")


def refusal(user: AnyUser, resource: Resource | None = None) -> RefusedError | None:
    """Why the user cannot act on the resource, or without one on anything, if they cannot."""
    if not settings.XPLANE_ALLOW_ACTIONS:
        return RefusedError(
            "actions_disabled",
            "This console is read-only. To allow actions, start it with --allow-actions,"
            " or set XPLANE_ALLOW_ACTIONS=true for web and the workers.",
        )
    held = rights.of(user)
    if resource and not held.allows(Level.OPERATOR, resource.cluster_id, resource.owner_namespace):
        return RefusedError("permission_denied", f"You may not act on {resource}.")
    if not held.at_least(Level.OPERATOR):
        return RefusedError("permission_denied", "Actions need the operator role.")
    return None


def why_not(verb: Verb, resource: Resource) -> str:
    """Why the verb means nothing to the resource's kind, or nothing if it does."""
    return planning.why_not(verb, resource.role, resource.resource_kind)


def cancel_refusal(user: AnyUser, action: Action) -> RefusedError | None:
    """Stopping needs no switch, and whoever started an action needs no grant to stop it."""
    operated = targets(user, Level.OPERATOR).filter(action=action)
    if action.user_id != user.pk and operated.count() < action.targets.count():
        message = "Only whoever started it, or an operator of all its targets, may cancel it."
        return RefusedError("permission_denied", message)
    if action.state == State.DONE and not action.cancelled_at:
        return _conflict("already_done", "It is already done.")
    return None


def undo_refusal(user: AnyUser, action: Action) -> RefusedError | None:
    if refused := refusal(user):
        return refused
    if not targets(user, Level.OPERATOR).filter(action=action).exists():
        return RefusedError("permission_denied", "You may not act on any of its targets.")
    if action.verb != Verb.PAUSE:
        return _conflict("not_undoable", f"Only a pause can be undone, not a {action.verb}.")
    if action.state != State.DONE:
        return _conflict("not_done", "It is still pausing. Wait for it, or cancel it first.")
    return None


def rest_of(user: AnyUser, action: Action) -> ActionRequest | None:
    """The order for what an action has left, if it was given a resource or a filter."""
    asked = filter_of(user, action)
    if not (action.resource_id or asked) or action.undoes_id:
        return None
    verb = Verb(action.verb)
    return ActionRequest(verb, action.resource_id, filter=asked, tree=action.tree, after=action.id)


def continuation(user: AnyUser, id: UUID) -> ActionRequest:
    """`rest_of` the action with that id. Raises `RefusedError`, and records it."""
    try:
        if order := rest_of(user, _earlier(user, id)):
            return order
        message = "This action has no tree or filter of yours to continue with."
        raise refusal(user) or _conflict("no_rest", message)
    except RefusedError as refused:
        trail.refuse(user, "continue", trail.AuditSubject("Action", str(id)), refused)
        raise


def plan(user: AnyUser, order: ActionRequest) -> ActionPlan:
    """Works out the targets and stores nothing."""
    with _recording_refusals(user, order):
        return _plan(user, order)


def start(
    user: AnyUser,
    order: ActionRequest,
    *,
    reason: str = "",
    rate: int = DEFAULT_RATE,
    expect: str = "",
    key: str = "",
) -> Action:
    """Records the action and wakes a worker.

    `rate` is in targets a minute. `expect` is a plan's digest: any other plan is then a conflict.
    A `key` that the user has sent before gives the action of that time, and starts nothing.
    """
    if len(reason) > MAX_REASON or "\0" in reason:
        raise invalid(f"A reason is text of {MAX_REASON} characters at most.")
    if not 1 <= rate <= MAX_RATE:
        raise invalid(f"A rate is from 1 to {MAX_RATE} targets a minute.")
    check_key(key)
    action = Action(reason=reason, rate=rate, idempotency_key=key)
    with _recording_refusals(user, order, reason):
        action.fingerprint = digest_of([asdict(order), reason, rate, expect])
        if earlier := _repeated(user, action):
            return earlier
        try:
            _store(user, action, _confirmed(_plan(user, order), expect))
        except (IntegrityError, RefusedError):
            # Its twin may have got in since, and even have changed what the order comes to.
            if earlier := _repeated(user, action):
                return earlier
            raise
    log.info("action started", action=str(action.id), verb=action.verb, user=action.username)
    action.refresh_from_db()
    return action


def cancel(user: AnyUser, action: Action) -> Action:
    """Sends nothing more. What was sent is still followed to its outcome."""
    subject = trail.AuditSubject("Action", str(action.id))
    if refused := cancel_refusal(user, action):
        raise trail.refuse(user, "cancel", subject, refused)
    name = user.get_username()
    with transaction.atomic():
        running = Action.objects.filter(id=action.id, cancelled_at=None).exclude(state=State.DONE)
        if running.update(cancelled_at=Now(), cancelled_by=name):
            state.skip_unsent(action.targets.all(), f"Cancelled by {name}.")
            record = trail.draft(user, "cancel", subject)
            record.action_id = action.id
            trail.finish(record, Outcome.APPLIED)
    state.advance_actions(action.id)
    action.refresh_from_db()
    return action


def _plan(user: AnyUser, order: ActionRequest) -> ActionPlan:
    ways = [order.resource, order.resources, order.filter is not None, order.undoes]
    if sum(map(bool, ways)) != 1 or (order.undoes and order.verb != Verb.RESUME):
        raise invalid("Choose the targets in exactly one way: by id, or by a filter or a problem.")
    if order.limit is not None and not 1 <= order.limit <= MAX_TARGETS:
        raise invalid(f"A limit is from 1 to {MAX_TARGETS}.")
    if order.undoes:
        earlier = _earlier(user, order.undoes)
        if refused := undo_refusal(user, earlier):
            raise refused
        planned = undo.plan(user, order, earlier)
    elif refused := refusal(user):
        raise refused
    else:
        planned = planning.plan(user, order)
    if order.verb == Verb.RESUME:
        pending = [target for target in planned.targets if target.outcome == Outcome.PENDING]
        waiting.note(visibility.resources(user), pending)
    return planned


def _earlier(user: AnyUser, id: UUID) -> Action:
    if action := actions(user).filter(id=id).first():
        return action
    raise RefusedError("not_found", "No action that you may see has that id.", HTTPStatus.NOT_FOUND)


def _confirmed(plan: ActionPlan, expect: str) -> ActionPlan:
    if expect and expect != plan.digest:
        raise PlanChangedError(plan)
    if not plan.targets and not plan.order.undoes:
        raise _conflict("no_targets", "There is nothing to act on.")
    if not expect:
        # Nobody was shown this plan, so the live object has the last word.
        for target in plan.targets:
            target.waiting = None
            if target.skip_code in planning.GUESSES:
                target.outcome, target.detail, target.skip_code = Outcome.PENDING, "", ""
    return plan


def _store(user: AnyUser, action: Action, plan: ActionPlan) -> None:
    order = plan.order
    action.user_id, action.username = user.pk, user.get_username()
    action.verb, action.resource_id, action.tree = order.verb, order.resource, order.tree
    action.filter = order.filter and dict(order.filter)
    action.problem_code = problem_code(user, order)
    action.after_id, action.undoes_id = order.after, order.undoes
    action.choice, action.remaining = order.choice, plan.remaining
    with transaction.atomic():
        action.save(force_insert=True)
        state.open_records(user, action, plan.targets)
        state.advance_actions(action.id)
        if plan.pending:
            transaction.on_commit(tasks.wake)


def _repeated(user: AnyUser, action: Action) -> Action | None:
    if not action.idempotency_key:
        return None
    same_key = Action.objects.filter(user_id=user.pk or 0, idempotency_key=action.idempotency_key)
    earlier = same_key.first()
    if earlier and earlier.fingerprint != action.fingerprint:
        raise _conflict("key_reused", "That idempotency key was used for another request.")
    return earlier


@contextmanager
def _recording_refusals(user: AnyUser, order: ActionRequest, reason: str = "") -> Iterator[None]:
    try:
        yield
    except RefusedError as refused:
        if refused.status != HTTPStatus.BAD_REQUEST:
            trail.refuse(user, order.verb, _subject(user, order), refused, reason=reason)
        raise


def _subject(user: AnyUser, order: ActionRequest) -> trail.AuditSubject:
    """Users read their own records, so one must not describe what they cannot see."""
    if order.undoes:
        return trail.AuditSubject("Action", str(order.undoes))
    ids = [order.resource] if order.resource else order.resources
    if len(ids) != 1:
        return trail.AuditSubject()
    row = visibility.resources(user).filter(id=ids[0]).first()
    return trail.AuditSubject.of(row) if row else trail.AuditSubject(resource_id=ids[0])


def _conflict(code: str, message: str) -> RefusedError:
    return RefusedError(code, message, HTTPStatus.CONFLICT)
