"""Kubernetes events."""

import socket
from dataclasses import dataclass

import structlog

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.resource import meta, names
from reconcilers.resource.keys import EVENT, Key, Object
from reconcilers.resource.paths import dig

log = structlog.get_logger(__name__)

MAX_NOTE_BYTES = 1024  # the API server's limit


@dataclass(frozen=True)
class Recorder:
    """Emits a controller's events. A failure to emit is logged and never raised.

    An event is named after what it says, so a repeat raises the count of the first one whichever
    worker emits it, and no process has to remember anything.
    """

    client: Client
    controller: str

    def normal(self, obj: Object, reason: str, note: str, related: Object | None = None) -> None:
        self.emit(obj, "Normal", reason, note, related)

    def warning(self, obj: Object, reason: str, note: str, related: Object | None = None) -> None:
        self.emit(obj, "Warning", reason, note, related)

    def emit(
        self,
        obj: Object,
        type: str,
        reason: str,
        note: str,
        related: Object | None = None,
        *,
        action: str = "Reconcile",
        again: bool = True,
    ) -> None:
        """Emits an event. With `again=False`, a repeat of a stored event causes no write."""
        note = note.encode(errors="replace")[:MAX_NOTE_BYTES].decode(errors="ignore")
        key = Key.of(obj)
        uids = [about["metadata"].get("uid", "") for about in (obj, related) if about]
        event = {
            "apiVersion": EVENT.api_version,
            "kind": EVENT.kind,
            "metadata": {
                "namespace": key.namespace or "default",
                "name": names.derive(key.name, self.controller, type, action, reason, note, *uids),
            },
            "eventTime": meta.micro_timestamp(),
            "type": type,
            "reason": reason,
            "action": action,
            "note": note,
            "regarding": meta.reference_to(obj),
            "related": related and meta.reference_to(related),
            "reportingController": f"{meta.MANAGER}.dev/{self.controller[:63].rstrip('.-')}",
            "reportingInstance": socket.gethostname()[:128],
        }
        try:
            try:
                if again or not self.client.find(EVENT, Key.of(event)):
                    self.client.create(EVENT, event)
            except ConflictError:
                self._repeat(Key.of(event))
        except KubeError as error:
            log.warning("cannot emit an event", reason=reason, error=str(error))

    def _repeat(self, key: Key) -> None:
        count = dig(self.client.get(EVENT, key), "series", "count") or 1
        series = {"count": count + 1, "lastObservedTime": meta.micro_timestamp()}
        self.client.patch(EVENT, key, {"series": series})
