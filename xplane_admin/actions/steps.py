"""What the steps of all verbs share. A step calls the cluster, and the runner saves its result."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from reconcilers.kube import errors
from reconcilers.kube.client import Client
from reconcilers.resource.keys import Object
from xplane_admin.actions.models import ActionTarget, Outcome

RETRY_FOR = 30.0
"""Seconds for which a cluster that does not answer is tried again."""

GONE = "It no longer exists."
RECREATED = "It was deleted and created again. The new one was not touched."


@dataclass(frozen=True)
class StepResult:
    """The result of one step. If the outcome is pending, the next step is due in `wait` seconds."""

    outcome: Outcome
    detail: str
    wait: float = 0.0
    before: dict[str, Any] | None = None
    sent: bool = False
    version: str = ""
    retry: bool = False
    rejected: bool = False
    """Whether the cluster refused this attempt, which therefore wrote nothing."""
    skip_code: str = ""

    def having_seen(self, obj: Object) -> Self:
        return replace(self, version=obj["metadata"]["resourceVersion"])


class TargetGoneError(Exception):
    """The target was deleted, or replaced by another object of the same name."""


def read(client: Client, target: ActionTarget) -> Object:
    obj = client.find(target.api_kind, target.key)
    if obj is None:
        raise TargetGoneError(GONE)
    if obj["metadata"]["uid"] != target.uid:
        raise TargetGoneError(RECREATED)
    return obj


def after_error(target: ActionTarget, error: errors.KubeError, now: datetime) -> StepResult:
    """The result of a step that failed: a retry, or a final outcome if retrying cannot help."""
    waited = (now - (target.sent_at or target.failing_since or now)).total_seconds()
    status = error.status if isinstance(error, errors.ApiError) else None
    rejected = isinstance(error, errors.ConfigError) or (status is not None and status < 500)
    if waited < RETRY_FOR and (not rejected or status in (409, 429)):
        wait = min(0.2 + waited / 2, 3.0)
        return StepResult(
            Outcome.PENDING, f"Retrying: {error}", wait, retry=True, rejected=rejected
        )
    if target.sent_at:
        return StepResult(Outcome.UNCONFIRMED, f"Sent, but the result could not be read: {error}")
    # A rejection speaks only for this attempt, not for an earlier one that went unanswered.
    if target.attempts > (1 if rejected else 0):
        return StepResult(Outcome.UNCONFIRMED, f"The request may or may not have arrived: {error}")
    return StepResult(Outcome.FAILED, f"Not sent: {error}")
