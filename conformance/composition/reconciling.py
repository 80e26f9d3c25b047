"""Has XRs and claims reconciled, and waits for proof that it has happened."""

import uuid
from contextlib import suppress

from conformance.composition.engine import OURS, wait
from reconcilers.kube.errors import ApiError, NotFoundError
from reconcilers.resource import conditions, meta
from reconcilers.resource.paths import dig

_SPOILT = "NotReconciledYet"


def reconcile(engine, objects):
    """Returns once each object has had a whole reconcile that began after this call."""
    objects = list(objects)
    # Crossplane's first proof may come from a reconcile that has read an earlier spoilt condition.
    for style in [_Request] if engine.name == OURS else [_Spoiling, _Spoiling]:
        _ask(engine, objects, style)


def _ask(engine, objects, style):
    pending = [style(engine, obj) for obj in objects]

    def all_are_done():
        pending[:] = [each for each in pending if not _is_done(engine, each)]
        assert not pending, f"not reconciled: {[meta.describe(each.obj) for each in pending]}"
        return True

    wait(all_are_done)


def _is_done(engine, asking):
    seen = engine.peek(asking.obj)
    is_same = seen and seen["metadata"]["uid"] == asking.obj["metadata"]["uid"]
    return not is_same or meta.is_deleting(seen) or asking.advance(seen)


class _Request:
    """Our controllers echo a request to reconcile, unless the object is paused."""

    def __init__(self, engine, obj):
        self.obj = obj
        self._token = uuid.uuid4().hex
        if not meta.is_deleting(obj):
            with suppress(NotFoundError):
                annotations = {meta.RECONCILE_REQUESTED: self._token}
                engine.patch(obj, {"metadata": {"annotations": annotations}})

    def advance(self, seen):
        reason = conditions.find(seen, conditions.SYNCED).get("reason")
        is_paused = meta.is_paused(seen) and reason == conditions.RECONCILE_PAUSED.reason
        return is_paused or dig(seen, "status", "lastHandledReconcileAt") == self._token


class _Spoiling:
    """Crossplane echoes no request, but it does put a spoilt `Synced` condition right.

    A reconcile that was under way may write back the condition as it had read it. Only one that
    has read the spoilt condition gives it a later time.
    """

    def __init__(self, engine, obj):
        self.obj = obj
        self._engine = engine
        self._time = None
        self._version = 0

    def advance(self, seen):
        """Spoils the condition if need be. True once a reconcile has put it right."""
        if conditions.find(seen, "Responsive").get("status") == "False":
            raise RuntimeError(
                f"Crossplane throttles {meta.describe(seen)}, because the cases force many"
                " reconciles: start Crossplane with --circuit-breaker-burst=10000"
            )
        synced = conditions.find(seen, conditions.SYNCED)
        if not synced or synced["reason"] == _SPOILT or _version(seen) <= self._version:
            return False
        if self._time and synced["lastTransitionTime"] > self._time:
            return True
        at = f"/status/conditions/{seen['status']['conditions'].index(synced)}"
        operations = [
            {"op": "test", "path": at, "value": synced},
            {"op": "replace", "path": f"{at}/reason", "value": _SPOILT},
        ]
        with suppress(ApiError):  # it has just changed or gone
            self._version = _version(self._engine.patch_status(seen, operations))
            self._time = synced["lastTransitionTime"]
        return False


def _version(obj):
    return int(obj["metadata"]["resourceVersion"])
