"""One run of an operator: finalizers, steps, and then descendants, status, events and callbacks."""

import random
import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Generic, TypeVar

import pydantic
import structlog

from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.operators import status
from reconcilers.operators.cluster import ClusterAccess, Event
from reconcilers.operators.context import Action, Context
from reconcilers.operators.descendants import OwnedResourceSpec
from reconcilers.operators.errors import SendError, TerminalError
from reconcilers.operators.pending_writes import PendingWrites
from reconcilers.operators.steps import Finalizer, Pipeline, SkipObserved
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Kind, Object
from reconcilers.runtime import lifecycle
from reconcilers.runtime.controller import (
    Done,
    Outcome,
    PassExpiredError,
    RequeueAfter,
    Retry,
)
from reconcilers.runtime.interruption import Interrupted, TimeLimitError
from reconcilers.telemetry import passes, spans

log = structlog.get_logger(__name__)

S = TypeVar("S")

RESYNC_JITTER = 0.1
LAST_CLEANUP_POLL = 2.0
"""The longest wait for a cleanup that has to finish within this run."""
_EXPECTED = (KubeError, PassExpiredError, SendError, TerminalError)


@dataclass(frozen=True)
class OperatorSettings(Generic[S]):
    """`spec` is None for a kind that is not the operator's own."""

    name: str
    kind: Kind
    spec: type[S] | None
    steps: Pipeline[S]
    _: KW_ONLY
    family: OwnedResourceSpec
    prune: bool
    labels: dict[str, str]
    resync: float

    def __post_init__(self) -> None:
        if len({each.id for each in self.finalizers}) < len(self.finalizers):
            raise ValueError(f"{self.name}: two finalizers have the same id")

    @property
    def finalizers(self) -> list[Finalizer[S]]:
        return [step for step in self.steps if isinstance(step, Finalizer)]

    @property
    def skip(self) -> SkipObserved | None:
        return next((step for step in self.steps if isinstance(step, SkipObserved)), None)

    def action(self, obj: Object) -> Action:
        # An object that loses the labels is not seen again, so this is the last chance to let go.
        if meta.is_deleting(obj) or not meta.has_labels(obj, self.labels):
            return Action.DELETE
        generation = obj["metadata"].get("generation")
        if generation is None or not (self.spec or self.skip):
            return Action.RECONCILE
        observed = (self.skip or SkipObserved()).observed(obj)
        if observed is None:
            return Action.ADD
        return Action.RECONCILE if observed == generation else Action.MODIFY


class OperatorReconciler(Generic[S]):
    def __init__(
        self, plan: OperatorSettings[S], cluster: ClusterAccess, obj: Object, action: Action | None
    ) -> None:
        obj = {"apiVersion": plan.kind.api_version, "kind": plan.kind.kind} | obj
        self._plan = plan
        self._sender = PendingWrites(
            cluster,
            plan.name,
            plan.kind,
            obj,
            ours=plan.spec is not None,
            family=plan.family,
        )
        self._paused = meta.is_paused(obj)
        self._request = lifecycle.new_request(obj)
        self.context = Context(self._sender, action or plan.action(obj), plan.spec)

    def run(self) -> Outcome:
        return self._run(self._traced)

    def fail(self, error: Exception) -> Outcome:
        """Reports that another run failed, in a way that kept it from saying so itself."""

        def fail() -> None:
            raise error

        return self._run(fail)

    def _run(self, work: Callable[[], None]) -> Outcome:
        ctx, sender = self.context, self._sender
        with structlog.contextvars.bound_contextvars(
            action=ctx.action.value, kind=sender.kind.kind
        ):
            log.debug("run started")
            try:
                self._attempt(work)
                if sender.has_added_finalizer:
                    self._attempt(self._clean_up_if_vanished)
                if ctx.error and not _lost_a_race(ctx.error):
                    self._attempt(self._report_failure)
                sender.sent |= {"status", "descendants"}
                self._attempt(lambda: sender.send_events(ctx.action.title()))
            except Interrupted:
                ctx.error = TimeLimitError("the run was stopped at its timeout")
                raise
            finally:
                while sender.afterwards:
                    self._attempt(sender.afterwards.pop())
        if ctx.error and not _lost_a_race(ctx.error):
            passes.failed(explain(ctx.error), terminal=isinstance(ctx.error, TerminalError))
        return self._outcome()

    def _traced(self) -> None:
        ctx, plan = self.context, self._plan
        with spans.span(
            "operator.run",
            operator=plan.name,
            controller=plan.name,
            action=ctx.action.value,
            api_version=plan.kind.api_version,
            kind=plan.kind.kind,
            namespace=ctx.namespace,
            name=ctx.name,
        ):
            self._work()

    def _work(self) -> None:
        if self._paused:
            self._pause()
        elif self.context.action is Action.DELETE:
            self._finalize()
        else:
            self._converge()

    def _pause(self) -> None:
        self.context.halt()
        if self._sender.ours:
            reason = self.context.condition(conditions.SYNCED).get("reason")
            self._sender.set_condition(lifecycle.PAUSED)
            self._sender.send_status()
            if reason != lifecycle.PAUSED.reason:
                self.context.normal(*lifecycle.PAUSED_EVENT)

    def _converge(self) -> None:
        ctx, plan, sender = self.context, self._plan, self._sender
        for finalizer in plan.finalizers:
            sender.set_finalizer(finalizer.id, present=finalizer.belongs(ctx))
        plan.steps(ctx)
        if ctx.halted:
            sender.drop_status()
            sender.conditions.clear()
        else:
            if "descendants" not in sender.sent:
                ctx.send_descendants()
            if plan.prune:
                sender.delete_descendants()
            if sender.ours:
                generation = sender.obj["metadata"].get("generation")
                ctx.set_status(
                    {status.OBSERVED: generation, status.DESCENDANTS: sender.references()}
                )
                if conditions.READY not in sender.conditions:
                    sender.set_condition(conditions.AVAILABLE)
        self._report(conditions.RECONCILE_SUCCESS)

    def _finalize(self) -> None:
        """Only cleanups run: the other steps would make again what these remove."""
        ctx, sender = self.context, self._sender
        for finalizer in reversed(self._plan.finalizers):
            if finalizer.id in meta.finalizers(sender.obj):
                if self._clean_up(finalizer):
                    ctx.halt()
                    self._report_waiting()
                    return
                sender.set_finalizer(finalizer.id, present=False)
        ctx.halt()
        if sender.remote_finalizer in meta.finalizers(sender.obj):
            sender.delete_remote_descendants()
            sender.set_finalizer(sender.remote_finalizer, present=False)

    def _clean_up_if_vanished(self) -> None:
        """The API server finishes a DELETE that began before a finalizer went on, in spite of it.
        No later run then knows of what this one has made, so the cleanups run here, to the end."""
        ctx, sender = self.context, self._sender
        if not sender.cluster.has_vanished(sender.kind, sender.obj):
            return
        ctx.action, ctx.error = Action.DELETE, None
        sender.sent.clear()
        held = meta.finalizers(sender.obj)
        for finalizer in (each for each in reversed(self._plan.finalizers) if each.id in held):
            while wait := self._clean_up(finalizer):
                time.sleep(min(wait, LAST_CLEANUP_POLL))
                ctx.check()
        if sender.remote_finalizer in held:
            sender.delete_remote_descendants()

    def _clean_up(self, finalizer: Finalizer[S]) -> float | None:
        """Returns how long to wait before calling it again, unless it has finished."""
        self.context.halted, self.context.delay = False, None
        finalizer.cleanup(self.context)
        return self.context.delay

    def _report_waiting(self) -> None:
        if self._sender.ours:
            self._sender.set_condition(conditions.DELETING)
            self._report(conditions.RECONCILE_SUCCESS)

    def _report_failure(self) -> None:
        """Of what the steps staged, only bad news still holds."""
        sender, error = self._sender, self.context.error
        message = explain(error)
        sender.events.append(Event("Warning", conditions.RECONCILE_ERROR.reason, message))
        if sender.ours:
            sender.drop_status()
            sender.conditions = {k: c for k, c in sender.conditions.items() if not c.status}
            if "status" in sender.sent:  # and refused, perhaps for what these put in it
                sender.conditions.clear()
                sender.rewrites["status"].clear()
            self._report(conditions.RECONCILE_ERROR.saying(message))

    def _report(self, synced: Condition) -> None:
        sender = self._sender
        request = self._request if sender.ours else None
        if sender.ours:
            sender.set_condition(synced)
        if request:
            sender.status[lifecycle.HANDLED] = request
        sender.send_status()
        if request:
            self.context.normal(*lifecycle.HANDLED_EVENT)

    def _attempt(self, phase: Callable[[], None]) -> None:
        """The first failure decides the outcome, and none keeps a later phase from running."""
        try:
            phase()
        except Exception as error:
            self.context.error = self.context.error or error
            if not _lost_a_race(error):
                crashed = not isinstance(error, _EXPECTED)
                log.warning("run failed", error=explain(error), exc_info=crashed)

    def _outcome(self) -> Outcome:
        ctx = self.context
        if isinstance(ctx.error, TerminalError):
            return Done()
        if ctx.error:
            return Retry(soon=_lost_a_race(ctx.error))
        resting = self._paused or ctx.action is Action.DELETE
        resync = 0 if resting else self._plan.resync * random.uniform(1, 1 + RESYNC_JITTER)
        waits = [wait for wait in (ctx.delay, resync) if wait]
        return RequeueAfter(min(waits)) if waits else Done()


def _lost_a_race(error: Exception) -> bool:
    """Not worth reporting, as the next run reads afresh. But a name that is taken stays so."""
    return isinstance(error, ConflictError) and error.reason != "AlreadyExists"


def explain(error: Exception | None) -> str:
    if isinstance(error, pydantic.ValidationError):
        return schema.explain(error)
    text = str(error) if isinstance(error, _EXPECTED) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())
