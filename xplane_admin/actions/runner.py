"""Carries out actions, by taking one short step at a time for each pending target.

PostgreSQL holds all the state. A worker leases a target by moving its due time forward, so any
number of workers can run this at once, and a dead worker's targets fall due again. No thread waits
for a controller: a target that is being watched is due again a little later.
"""

import time
from collections import Counter
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    ThreadPoolExecutor,
    as_completed,
    wait,
)
from datetime import datetime, timedelta
from typing import Any

import structlog
from django.db import transaction
from django.db.models.functions import Now

from reconcilers.kube.errors import ConfigError, KubeError
from xplane_admin.actions import admission, adoptions, pause, reconcile, recovery, state, steps
from xplane_admin.actions.models import ActionTarget, Outcome, Recovery, SkipCode, Verb
from xplane_admin.actions.steps import StepResult
from xplane_admin.analysis.redaction.redact import redact_text
from xplane_admin.core import clusters

log = structlog.get_logger(__name__)

STEP_SECONDS = 8.0
LEASE = timedelta(seconds=12)
STEPS_PER_CLUSTER = 4
_THREADS = 32
_POLL = 0.05
_STEP_BY_VERB = {
    Verb.RECONCILE.value: reconcile.step,
    Verb.PAUSE.value: pause.pause,
    Verb.RESUME.value: pause.resume,
}


def advance(seconds: float) -> None:
    """Takes steps until none is pending or `seconds` have passed. Running steps then finish."""
    deadline = time.monotonic() + seconds
    state.advance_actions()
    recovery.record_verdicts()
    adoptions.finish_confirmed()
    with ThreadPoolExecutor(_THREADS, thread_name_prefix="action") as threads:
        running: dict[Future[StepResult], ActionTarget] = {}
        while running or state.pending().exists():
            _run_steps(threads, running, avoid=set())
            if time.monotonic() >= deadline:
                break
        # While a slow cluster's steps finish, keep serving the other clusters.
        late = set(running)
        while late := late & running.keys():
            _run_steps(threads, running, avoid={running[future].cluster for future in late})
        for future in as_completed(running):
            save_result(running[future], future.result())


def _run_steps(
    threads: Executor, running: dict[Future[StepResult], ActionTarget], avoid: set[str]
) -> None:
    """Starts a step for each target that is due, and saves the results of finished steps."""
    busy = Counter(target.cluster for target in running.values())
    for target, now in _lease_targets(busy, avoid):
        stop = "" if target.sent_at else admission.why_stop(target)
        running[threads.submit(take_step, target, now, stop)] = target
    if not running:
        time.sleep(_POLL)
    for future in wait(running, _POLL, FIRST_COMPLETED).done:
        save_result(running.pop(future), future.result())


def _lease_targets(busy: Counter[str], avoid: set[str]) -> list[tuple[ActionTarget, datetime]]:
    """Leases due targets. Each cluster gets only a share of the threads, in case it hangs. Ordering
    by position lets a small action overtake the tail of a large one."""
    full = {cluster for cluster, count in busy.items() if count >= STEPS_PER_CLUSTER}
    due = (
        state.pending()
        .filter(admission.ADMISSIBLE, due_at__lte=Now())
        .exclude(cluster__in=full | avoid)
        .select_related("action")
        .select_for_update(skip_locked=True, of=["self"])
        .annotate(now=Now())
        .order_by("position", "due_at")
    )
    taken = []
    with transaction.atomic():
        for target in due[: min(STEPS_PER_CLUSTER, _THREADS - busy.total())]:
            if busy[target.cluster] < STEPS_PER_CLUSTER and admission.admit(target, target.now):
                busy[target.cluster] += 1
                target.due_at = target.now + LEASE
                # Counted before the write, so that a cancel and a later step know of the attempt.
                target.attempts += target.before is not None and not target.sent_at
                target.save(update_fields=["due_at", "attempts", "turn_at"])
                taken.append(target)
    return [(target, target.now) for target in taken]


def take_step(target: ActionTarget, now: datetime, stop: str) -> StepResult:
    """Takes one step, in a thread that has no database connection. Given a reason to `stop`, it
    writes nothing. It never raises, so a bad target cannot stop others or be retried for ever."""
    maybe_sent = target.sent_at or target.attempts > 1
    if stop and not maybe_sent:
        return StepResult(Outcome.SKIPPED, stop)
    try:
        client = clusters.client(target.cluster).within(STEP_SECONDS)
        if client.server != target.server:
            raise ConfigError(f"{target.cluster} is {client.server} here, not {target.server}")
        return _STEP_BY_VERB[target.action.verb](client, target, now, stop)
    except steps.TargetGoneError as gone:
        if maybe_sent:
            return StepResult(Outcome.UNCONFIRMED, f"The request may have arrived earlier. {gone}")
        return StepResult(Outcome.SKIPPED, str(gone), skip_code=SkipCode.GONE)
    except ConfigError as error:
        unfinished = Outcome.UNCONFIRMED if maybe_sent else Outcome.FAILED
        return StepResult(unfinished, f"The worker cannot use the cluster: {error}")
    except KubeError as error:
        return steps.after_error(target, error, now)
    except Exception:
        log.exception("action step crashed", action=str(target.action_id), target=str(target))
        unfinished = Outcome.UNCONFIRMED if target.attempts else Outcome.FAILED
        return StepResult(unfinished, "An internal error occurred. The worker's log has the cause.")


def save_result(target: ActionTarget, step: StepResult) -> None:
    """Stores a step's result on its target, unless the target's lease has been lost."""
    changes: dict[str, Any] = {
        "detail": redact_text(step.detail),  # it can quote the API server or a webhook
        "skip_code": step.skip_code,
        "due_at": Now() + timedelta(seconds=step.wait),
        "seen_version": step.version or target.seen_version,
        "failing_since": (target.failing_since or Now()) if step.retry else None,
    }
    if step.before is not None:
        changes["before"] = step.before
    if step.sent:
        changes["sent_at"] = Now()
    if step.rejected and target.attempts and not target.sent_at:
        changes["attempts"] = target.attempts - 1
    # A worker that took the target after our lease ran out has moved its due time.
    still_leased = state.pending().filter(id=target.id, due_at=target.due_at)
    if step.outcome == Outcome.PENDING:
        still_leased.update(**changes)
        return
    if target.action.verb != Verb.PAUSE and step.outcome not in (Outcome.SKIPPED, Outcome.FAILED):
        changes["recovery"] = Recovery.PENDING
    state.update(still_leased, outcome=step.outcome, finished_at=Now(), **changes)
    state.advance_actions(target.action_id)
