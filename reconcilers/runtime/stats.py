"""Measures one reconcile, for the metrics and for its object's history."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ApiError, KubeError, NotFoundError
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.controller import Controller, Outcome, RequeueAfter, Retry
from reconcilers.runtime.queue import HistoryRecord, Lease, version_of
from reconcilers.telemetry import metrics
from reconcilers.telemetry.notes import Notes

Result: TypeAlias = Literal["success", "error", "requeue", "requeue_after"]

MAX_ERROR = 1000


@dataclass
class ReconcileStats:
    controller: Controller
    lease: Lease
    notes: Notes = field(default_factory=Notes)
    started_at: float = field(default_factory=time.time)
    crashed: bool = False
    gone: bool = False
    wrote: bool = False
    written: list[str] = field(default_factory=list)
    """The versions that its writes made, if the controller ignores those."""
    has_lost_answer: bool = False
    """A write failed in a way that leaves open whether it was carried out."""
    cluster_seconds: float = 0.0
    """Spent on requests to the cluster that have ended."""

    def instrument(self, client: Client) -> Client:
        """Wraps the client to record the reconciled object, any write, and the time in requests."""
        return _InstrumentedClient(**vars(client), stats=self)

    def close(self, outcome: Outcome, seconds: float) -> HistoryRecord:
        result = self._result(outcome)
        self._count(result, outcome, seconds)
        # Cut last, so that no part of a secret is left behind.
        error = self.notes.error and self.notes.blanked(self.notes.error)[:MAX_ERROR]
        entry = {
            "run": self.lease.run,
            "uid": self.notes.obj.get("metadata", {}).get("uid", ""),
            "started_at": round(self.started_at, 3),
            "seconds": round(seconds, 4),
            "result": result,
            "error": error.encode(errors="replace").decode(),
        }
        in_sync = False if self.notes.corrected else self.notes.in_sync or None
        return HistoryRecord(entry, gone=self.gone, in_sync=in_sync)

    def _result(self, outcome: Outcome) -> Result:
        if self.notes.error:
            return "error"
        if isinstance(outcome, Retry):
            return "requeue"
        return "requeue_after" if isinstance(outcome, RequeueAfter) else "success"

    def _count(self, result: Result, outcome: Outcome, seconds: float) -> None:
        name = self.controller.name
        metrics.RECONCILES.add(name, result)
        metrics.RECONCILE_TIME.observe(name, seconds=seconds)
        metrics.WORK_TIME.observe(name, seconds=seconds)
        metrics.QUEUE_TIME.observe(name, seconds=self.lease.waited)
        for counter, happened in (
            (metrics.ERRORS, result == "error"),
            (metrics.TERMINAL, self.notes.terminal),
            (metrics.PANICS, self.crashed),
            (metrics.RETRIES, isinstance(outcome, Retry)),
        ):
            if happened:
                counter.add(name)
        query = self.controller.query
        if query and self.notes.corrected and self.lease.since_in_sync is not None:
            gvk = metrics.gvk(query.kind)
            metrics.DRIFT.observe(gvk, seconds=self.lease.since_in_sync + seconds)


@dataclass(frozen=True, kw_only=True)
class _InstrumentedClient(Client):
    stats: ReconcileStats = field(compare=False, repr=False)

    def request(self, method: str, path: str, **options: Any) -> Object:
        self.stats.wrote |= method != "GET"
        started = time.monotonic()
        try:
            answer = super().request(method, path, **options)
        except KubeError as error:
            is_refused = isinstance(error, ApiError) and error.status < 500
            self.stats.has_lost_answer |= method != "GET" and not is_refused
            raise
        finally:
            self.stats.cluster_seconds += time.monotonic() - started
        # A write that is sent again may change nothing, and be answered with another's version.
        is_sure = self.stats.controller.ignores_own_writes and not self.stats.has_lost_answer
        if is_sure and _is_own(method, options.get("body"), answer):
            self.stats.written.append(version_of(answer))
        return answer

    def get(self, kind: Kind, key: Key) -> Object:
        stats = self.stats
        if not self._is_reconciled(kind, key):
            return super().get(kind, key)
        try:
            obj = super().get(kind, key)
        except NotFoundError:
            stats.gone = True
            raise
        stats.notes.obj, stats.gone = obj, False
        return obj

    def patch(self, kind: Kind, key: Key, patch: Object) -> Object:
        obj = super().patch(kind, key, patch)
        if not self.stats.notes.obj and self._is_reconciled(kind, key):  # in place of a read
            self.stats.notes.obj = obj
        return obj

    def _is_reconciled(self, kind: Kind, key: Key) -> bool:
        query = self.stats.controller.query
        return bool(query and (kind.name, key) == (query.kind.name, self.stats.lease.item.key))


def _is_own(method: str, body: object, answer: Object) -> bool:
    """Whether the answer's version holds no change that the reconcile is unaware of. A blind write
    that changes nothing is answered with a version that somebody else may have made."""
    is_checked = dig(body, "metadata", "resourceVersion") or dig(body, "metadata", "uid")
    is_stored = dig(answer, "metadata", "resourceVersion") and dig(answer, "metadata", "uid")
    return bool((method == "POST" or is_checked) and is_stored)
