"""The object being reconciled, with the status, event and error handling of Crossplane's kinds."""

import copy
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pydantic
import structlog

from reconcilers.kube.errors import ConflictError, NotFoundError
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime import lifecycle
from reconcilers.runtime.controller import (
    Done,
    Outcome,
    ReconcileContext,
    ReconcileExpiredError,
    Retry,
)
from reconcilers.telemetry import notes

log = structlog.get_logger(__name__)

_BUGS = (AttributeError, LookupError, NameError, TypeError)


class StepError(Exception):
    """Ends a reconcile with a Warning event, `Synced=False`, and the outcome `then`."""

    def __init__(
        self,
        reason: str,
        message: str,
        *,
        then: Outcome | None = None,
        synced: Condition = conditions.RECONCILE_ERROR,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.then = then or Retry()
        self.synced = synced


class ReconciledObject:
    """`obj` is what the API server last returned, and `status` is written after the reconcile."""

    def __init__(self, context: ReconcileContext, kind: Kind, obj: Object) -> None:
        self.context = context
        self.kind = kind
        self.obj = obj
        self.status: Object = copy.deepcopy(obj.get("status") or {})
        self.secrets: set[str] = set()
        """Values to blank out of errors, which end up in conditions, events and logs."""
        notes.conceal(self.secrets)
        self.generation: int = obj["metadata"]["generation"]
        self._released = False

    @property
    def spec(self) -> Object:
        return self.obj.get("spec") or {}

    def reconcile(self, body: Callable[[], Outcome], *, paused: bool = False) -> Outcome:
        """Runs `body` unless the object is paused, and writes the status once, if it changed."""
        if paused or meta.is_paused(self.obj):
            self._pause()
            return Done()
        as_read = self.obj  # a request that arrives during `body` needs a reconcile of its own
        try:
            outcome = body()
        except StepError as error:
            outcome = self._fail(error)
        else:
            self.set(conditions.RECONCILE_SUCCESS)
        if request := lifecycle.new_request(as_read | {"status": self.status}):
            self.status[lifecycle.HANDLED] = request
        if self._save_status() and request:
            self.normal(*lifecycle.HANDLED_EVENT)
        return outcome

    @contextmanager
    def step(self, reason: str, doing: str) -> Iterator[None]:
        """Turns any failure into a `StepError`, except a conflict, which only needs a retry."""
        try:
            yield
        except (StepError, ConflictError, ReconcileExpiredError):
            raise
        except pydantic.ValidationError as error:
            raise StepError(reason, f"{doing}: {schema.explain(error)}") from error
        except Exception as error:
            if isinstance(error, _BUGS):
                # The frames only: the exception's own text has not been redacted.
                log.error("a step crashed", at="".join(traceback.format_tb(error.__traceback__)))
            raise StepError(reason, f"{doing}: {self.explain(error)}") from error

    def explain(self, error: Exception) -> str:
        """An exception as one line, with no secret in it."""
        needs_name = isinstance(error, _BUGS) or not str(error)
        return self.blanked(f"{type(error).__name__}: {error}" if needs_name else str(error))

    def blanked(self, text: str) -> str:
        return " ".join(notes.blank(text, self.secrets).split())

    def set(self, condition: Condition) -> None:
        conditions.put(self.status, condition, self.generation)

    def normal(self, reason: str, note: str, related: Object | None = None) -> None:
        log.info(note, reason=reason)
        self.context.events.normal(self.obj, reason, note, related)

    def warning(self, reason: str, note: str) -> None:
        log.warning(note, reason=reason)
        self.context.events.warning(self.obj, reason, note)

    def patch(
        self, *, metadata: Object | None = None, spec: Object | None = None, finalizer: str = ""
    ) -> None:
        """Saves a change, unless the object has changed since it was read. The same write adds
        `finalizer`, if the object lacks it."""
        metadata = (metadata or {}) | {"resourceVersion": self.obj["metadata"]["resourceVersion"]}
        if finalizer and (held := lifecycle.changed_finalizers(self.obj, finalizer, present=True)):
            metadata["finalizers"] = held
        patch = {"metadata": metadata} | ({"spec": spec} if spec else {})
        self.obj = self.context.client.patch(self.kind, self.context.key, patch)
        self.generation = self.obj["metadata"]["generation"]

    def record(self, annotations: dict[str, str]) -> None:
        """Saves annotations that must not be lost, whatever has changed or expired meanwhile."""
        patch = {"metadata": {"uid": self.obj["metadata"]["uid"], "annotations": annotations}}
        before = self.obj.get("status") or {}
        self.obj = self.context.write_critical(
            lambda client: client.patch(self.kind, self.context.key, patch)
        )
        # This write skipped the version check, so keep what others put in the status meanwhile.
        for field, value in (self.obj.get("status") or {}).items():
            if value != before.get(field):
                self.status[field] = copy.deepcopy(value)

    def add_finalizer(self, finalizer: str) -> None:
        self._set_finalizer(finalizer, present=True)

    def has_vanished(self) -> bool:
        """Whether the object was deleted in spite of its new finalizer."""
        return self.context.write_critical(
            lambda client: lifecycle.has_vanished(client, self.kind, self.obj)
        )

    def remove_finalizer(self, finalizer: str) -> None:
        """Removes the finalizer. The object may then be gone, so no status is written."""
        self._set_finalizer(finalizer, present=False)
        self._released = True

    def _set_finalizer(self, finalizer: str, *, present: bool) -> None:
        wanted = lifecycle.changed_finalizers(self.obj, finalizer, present=present)
        if wanted is not None:
            self.patch(metadata={"finalizers": wanted})

    def _pause(self) -> None:
        self.set(lifecycle.PAUSED)
        if self._save_status():
            self.normal(*lifecycle.PAUSED_EVENT)

    def _fail(self, error: StepError) -> Outcome:
        self.warning(error.reason, str(error))
        notes.failed(str(error), terminal=isinstance(error.then, Done))
        self.set(error.synced.saying(str(error)))
        return error.then

    def _save_status(self) -> bool:
        if self._released or self.status == (self.obj.get("status") or {}):
            return False
        try:
            self.obj = self.context.client.update_status(
                self.kind, self.obj | {"status": self.status}
            )
        except NotFoundError:
            return False
        return True


def is_settled(obj: Object) -> bool:
    """Whether the object is Ready and Synced, with no change or request left to reconcile."""
    synced = conditions.find(obj, conditions.SYNCED)
    handled = dig(obj, "status", lifecycle.HANDLED)
    return (
        conditions.is_true(obj, conditions.READY)
        and synced.get("status") == "True"
        and synced.get("observedGeneration") == obj["metadata"]["generation"]
        and meta.annotations(obj).get(meta.RECONCILE_REQUESTED, handled) == handled
        and not meta.is_paused(obj)
        and not meta.is_deleting(obj)
    )
