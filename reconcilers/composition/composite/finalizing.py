"""The last step in the deletion of a composite or a claim."""

from reconcilers.resource import conditions, meta
from reconcilers.runtime.controller import Done, Outcome, Retry
from reconcilers.runtime.reconciled_object import ReconciledObject


def release(target: ReconciledObject, finalizer: str) -> Outcome:
    """Removes the finalizer. An object that other finalizers keep then reports `Deleting`."""
    target.set(conditions.DELETING)
    if finalizer not in meta.finalizers(target.obj):
        return Done()
    target.remove_finalizer(finalizer)
    # A reconcile that removes a finalizer writes no status, so the next one has to.
    return Retry(soon=True) if meta.finalizers(target.obj) else Done()
