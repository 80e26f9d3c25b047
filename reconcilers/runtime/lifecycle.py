"""Pause, reconcile requests and finalizers, for both `ReconciledObject` and operators."""

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Kind, Object

HANDLED = "lastHandledReconcileAt"
"""The status field that echoes the token of the last reconcile request."""
HANDLED_EVENT = "ReconcileRequestHandled", "Handled a request to reconcile"
PAUSED = conditions.RECONCILE_PAUSED.saying("Nothing is done, not even deletion")
PAUSED_EVENT = "ReconciliationPaused", "Reconciliation is paused"


def new_request(obj: Object) -> str | None:
    """The token of the object's reconcile request, unless the status already echoes it."""
    token = meta.annotations(obj).get(meta.RECONCILE_REQUESTED)
    return token if token and token != (obj.get("status") or {}).get(HANDLED) else None


def changed_finalizers(obj: Object, finalizer: str, *, present: bool) -> list[str] | None:
    """The object's finalizers with one added or removed, or None if no write is needed."""
    held = meta.finalizers(obj)
    if present == (finalizer in held):
        return None
    return [*held, finalizer] if present else [other for other in held if other != finalizer]


def has_vanished(client: Client, kind: Kind, obj: Object) -> bool:
    """Whether the object is gone, or was replaced. Ask after adding a finalizer.

    The API server finishes a DELETE that began before the finalizer was added
    (kubernetes/kubernetes#77988). No later reconcile could then clean up what this one created.
    """
    return not _read_again(client, kind, obj)


def must_be_live(client: Client, kind: Kind, obj: Object) -> None:
    """Raises a conflict if the object is gone or being deleted. Call it between finding that one
    of the object's children is missing and creating that child again.

    The garbage collector may have removed the child for a deletion that began after the reconcile
    read the object.
    """
    current = _read_again(client, kind, obj)
    if not current or meta.is_deleting(current):
        raise ConflictError(409, "Conflict", f"{meta.describe(obj)} was deleted meanwhile")


def _read_again(client: Client, kind: Kind, obj: Object) -> Object | None:
    """The object as it is now, or None if it is gone or another has taken its name."""
    current = client.find(kind, Key.of(obj))
    return current if current and current["metadata"]["uid"] == obj["metadata"]["uid"] else None
