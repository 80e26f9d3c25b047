"""One reconcile by an operator: finalizers, steps, descendants, status, events and callbacks."""

import random
import time
import traceback
from collections.abc import Callable
from typing import Generic, TypeVar

import pydantic
import structlog

from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.operators import kinds
from reconcilers.operators.cluster import ClusterAccess, Event
from reconcilers.operators.context import Action, Context
from reconcilers.operators.errors import ProgramError, SendError, TerminalError
from reconcilers.operators.pending_writes import PendingWrites
from reconcilers.operators.settings import OperatorSettings
from reconcilers.operators.steps import Finalizer
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Object
from reconcilers.runtime import lifecycle
from reconcilers.runtime.controller import Done, Outcome, ReconcileExpiredError, RequeueAfter, Retry
from reconcilers.runtime.interruption import Interrupted, TimeLimitError
from reconcilers.telemetry import notes, spans

log = structlog.get_logger(__name__)

S = TypeVar("S")

RESYNC_JITTER = 0.1
LAST_CLEANUP_POLL = 2.0
"""The longest pause between calls of a cleanup that has to finish within this reconcile."""
_EXPECTED = (KubeError, ProgramError, ReconcileExpiredError, SendError, TerminalError)


class OperatorReconciler(Generic[S]):
    def __init__(
        self,
        settings: OperatorSettings[S],
        cluster: ClusterAccess,
        obj: Object,
        action: Action | None,
        *,
        has_new_finalizer: bool = False,
    ) -> None:
        obj = {"apiVersion": settings.kind.api_version, "kind": settings.kind.kind} | obj
        self._settings = settings
        self._writes = PendingWrites(
            cluster,
            settings.name,
            settings.kind,
            obj,
            ours=settings.spec is not None,
            untyped=settings.spec is dict,
            owned_kinds=settings.owned_kinds,
        )
        self._writes.may_have_vanished = has_new_finalizer
        self._paused = meta.is_paused(obj)
        self._resync = 0.0
        self._request = lifecycle.new_request(obj)
        self.context = Context(self._writes, action or settings.action(obj), settings.spec)

    def run(self) -> Outcome:
        return self._run(self._work)

    def close(self) -> None:
        self._writes.programs.close()

    def fail(self, error: Exception, interrupted: "OperatorReconciler[S] | None") -> Outcome:
        """Reports the error of an interrupted reconcile, which could not write its own status."""
        uid = self._writes.obj["metadata"]["uid"]
        if interrupted and interrupted._writes.obj["metadata"]["uid"] == uid:
            self._writes.tracked = list(interrupted._writes.tracked)

        def fail() -> None:
            raise error

        return self._run(fail)

    def _run(self, work: Callable[[], None]) -> Outcome:
        ctx, writes = self.context, self._writes
        with structlog.contextvars.bound_contextvars(
            action=ctx.action.value, kind=writes.kind.kind
        ):
            log.debug("run started")
            try:
                self._attempt(work)
                if writes.may_have_vanished:
                    self._attempt(self._clean_up_if_vanished)
                if ctx.error and not _is_conflict(ctx.error):
                    self._attempt(self._report_failure)
                elif ctx.error and writes.tracked and writes.ours:
                    self._attempt(self._store_tracked)
                writes.sent |= {"status", "descendants"}
                self._attempt(lambda: writes.send_events(ctx.action.title()))
            except Interrupted:
                ctx.error = TimeLimitError("the run was stopped at its timeout")
                raise
            finally:
                while writes.afterwards:
                    self._attempt(writes.afterwards.pop())
                self.close()
        if ctx.error and not _is_conflict(ctx.error):
            notes.failed(self._explain(ctx.error), terminal=isinstance(ctx.error, TerminalError))
        return self._outcome()

    def _work(self) -> None:
        ctx, settings = self.context, self._settings
        with spans.span(
            "operator.run",
            operator=settings.name,
            controller=settings.name,
            action=ctx.action.value,
            api_version=settings.kind.api_version,
            kind=settings.kind.kind,
            namespace=ctx.namespace,
            name=ctx.name,
        ):
            if not (settings.finalize_unselected or settings.selects(ctx.object)):
                ctx.halt()
            elif self._paused:
                self._pause()
            elif ctx.action is Action.DELETE:
                self._finalize()
            else:
                self._converge()

    def _pause(self) -> None:
        self.context.halt()
        if self._writes.ours:
            reason = self.context.condition(conditions.SYNCED).get("reason")
            self._writes.set_condition(lifecycle.PAUSED)
            self._writes.send_status()
            if reason != lifecycle.PAUSED.reason:
                self.context.normal(*lifecycle.PAUSED_EVENT)

    def _converge(self) -> None:
        ctx, settings, writes = self.context, self._settings, self._writes
        self._resync = settings.resync(ctx.object)
        for finalizer in settings.finalizers:
            writes.set_finalizer(finalizer.id, present=finalizer.belongs(ctx))
        settings.steps(ctx)
        if ctx.halted:
            writes.drop_status()
            writes.conditions.clear()
            self._list_tracked()
        else:
            if "descendants" not in writes.sent:
                ctx.send_descendants()
            writes.hold_for_remote_descendants()
            if settings.prune:
                writes.delete_descendants()
            if writes.ours:
                generation = writes.obj["metadata"].get("generation")
                writes.refresh()
                ctx.set_status({kinds.OBSERVED: generation})
                writes.list_descendants()
                if settings.assume_ready and not self._has_ready():
                    writes.set_condition(conditions.AVAILABLE)
        self._report(conditions.RECONCILE_SUCCESS)

    def _has_ready(self) -> bool:
        """Whether a step or a program has set Ready. Only a program's names no generation."""
        if conditions.READY in self._writes.conditions:
            return True
        ready = self.context.condition(conditions.READY) if self._writes.untyped else {}
        return bool(ready) and kinds.OBSERVED not in ready

    def _list_tracked(self) -> None:
        if self._writes.tracked:
            if self.context.action is not Action.DELETE:
                self._writes.hold_for_remote_descendants()
            if self._writes.ours:
                self._writes.list_tracked()

    def _store_tracked(self) -> None:
        """Stores only what was tracked, after a conflict. The next reconcile may find the program's
        work done, and track nothing."""
        writes = self._writes
        writes.may_be_stale = True
        writes.refresh()
        writes.drop_status()
        writes.conditions.clear()
        writes.rewrites["status"].clear()
        self._list_tracked()
        writes.send_status()

    def _finalize(self) -> None:
        """Runs the cleanups and removes the finalizers. Steps would undo the cleanups."""
        ctx, writes = self.context, self._writes
        for finalizer in reversed(self._settings.finalizers):
            if finalizer.id in meta.finalizers(writes.obj):
                if self._clean_up(finalizer):
                    ctx.halt()
                    self._report_waiting()
                    return
                writes.set_finalizer(finalizer.id, present=False)
        ctx.halt()
        if writes.remote_finalizer in meta.finalizers(writes.obj):
            writes.delete_remote_descendants()
            writes.set_finalizer(writes.remote_finalizer, present=False)

    def _clean_up_if_vanished(self) -> None:
        """Runs all cleanups to their end if the object was deleted in spite of its new
        finalizer."""
        ctx, writes = self.context, self._writes
        if not writes.cluster.has_vanished(writes.kind, writes.obj):
            return
        ctx.action, ctx.error = Action.DELETE, None
        writes.sent.clear()
        held = meta.finalizers(writes.obj)
        for finalizer in (each for each in reversed(self._settings.finalizers) if each.id in held):
            while wait := self._clean_up(finalizer):
                time.sleep(min(wait, LAST_CLEANUP_POLL))
                ctx.check()
        if writes.remote_finalizer in held:
            writes.delete_remote_descendants()

    def _clean_up(self, finalizer: Finalizer[S]) -> float | None:
        """Calls a cleanup. Returns the seconds until its next call, or None if it is done."""
        self.context.halted, self.context.delay = False, None
        finalizer.cleanup(self.context)
        return self.context.delay

    def _report_waiting(self) -> None:
        if self._writes.ours:
            self._writes.set_condition(conditions.DELETING)
            self._list_tracked()
            self._report(conditions.RECONCILE_SUCCESS)

    def _report_failure(self) -> None:
        """Reports the error. Of the steps' status, only False and Unknown conditions stay, unless
        a step has called `keep_status`."""
        writes, error = self._writes, self.context.error
        message = self._explain(error)
        writes.events.append(Event("Warning", conditions.RECONCILE_ERROR.reason, message))
        if writes.ours:
            if "status" in writes.sent or not writes.keeps_status:
                writes.drop_status()
                writes.conditions = {k: c for k, c in writes.conditions.items() if not c.status}
            if "status" in writes.sent:  # and refused, perhaps for what these put in it
                writes.conditions.clear()
                writes.rewrites["status"].clear()
            self._list_tracked()
            self._report(conditions.RECONCILE_ERROR.saying(message))

    def _report(self, synced: Condition) -> None:
        writes = self._writes
        request = self._request if writes.ours else None
        if writes.ours:
            writes.set_condition(synced)
        if request:
            writes.status[lifecycle.HANDLED] = request
        writes.send_status()
        if request:
            self.context.normal(*lifecycle.HANDLED_EVENT)

    def _attempt(self, phase: Callable[[], None]) -> None:
        """Runs a phase and catches its error. The first error decides the outcome."""
        try:
            phase()
        except Exception as error:
            self.context.error = self.context.error or error
            if not _is_conflict(error):
                details = {"error": self._explain(error)}
                if not isinstance(error, _EXPECTED):
                    details["exception"] = self._writes.programs.masked(traceback.format_exc())
                log.warning("run failed", **details)

    def _explain(self, error: Exception | None) -> str:
        return explain(error, self._writes.programs.masked)

    def _outcome(self) -> Outcome:
        ctx = self.context
        if isinstance(ctx.error, TerminalError):
            return Done()
        if ctx.error:
            return Retry(soon=_is_conflict(ctx.error))
        period = 0 if ctx.action is Action.DELETE else self._resync
        resync = period * random.uniform(1, 1 + RESYNC_JITTER)
        waits = [wait for wait in (ctx.delay, resync) if wait and wait > 0]
        return RequeueAfter(min(waits)) if waits else Done()


def _is_conflict(error: Exception) -> bool:
    """Whether the error is a conflict that a fresh read resolves, which a taken name is not."""
    return isinstance(error, ConflictError) and error.reason != "AlreadyExists"


def explain(error: Exception | None, mask: Callable[[str], str] = str) -> str:
    if isinstance(error, pydantic.ValidationError):
        return mask(schema.explain(error))
    text = str(error) if isinstance(error, _EXPECTED) else f"{type(error).__name__}: {error}"
    return " ".join(mask(text).split())
