"""The reconciler of Usages. It marks the used object, and unmarks it when the Usage is deleted."""

from functools import partial

from reconcilers.composition.usages import kinds, marks, policy, references, replay
from reconcilers.composition.usages.references import (
    ObjectIdentity,
    ReferenceName,
    UsageReferenceError,
)
from reconcilers.kube import discovery
from reconcilers.kube.client import Query
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.controller import (
    Backoff,
    Controller,
    Done,
    Outcome,
    ReconcileContext,
    RequeueAfter,
    Retry,
)
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError, is_settled

FINALIZER = "usage.apiextensions.crossplane.io"
POLL = 60.0
WAIT = 2.0


def controller(kind: Kind) -> Controller:
    return Controller(
        name=kind.name,
        query=Query(kind),
        reconcile=partial(_reconcile, kind),
        owns=kinds.ALL,
        rules=[
            Rule(kind.group, [kind.plural], ["get", "list", "patch"]),
            Rule(kind.group, [f"{kind.plural}/status"], ["update"]),
            *policy.RULES,
        ],
        settled=is_settled,
        poll=POLL,
        backoff=Backoff(0.25, 15),
    )


def _reconcile(kind: Kind, run: ReconcileContext) -> Outcome:
    if not (obj := run.client.find(kind, run.key)):
        return Done()
    usage = _Usage(run, kind, obj)
    return usage.reconcile(usage.release if meta.is_deleting(obj) else usage.hold)


class _Usage(ReconciledObject):
    """A Usage during one reconcile. It "holds" the object that it protects from deletion."""

    def hold(self) -> Outcome:
        is_new = FINALIZER not in meta.finalizers(self.obj)
        self.add_finalizer(FINALIZER)
        try:
            return self._hold()
        except StepError:
            self.set(conditions.UNAVAILABLE)
            raise
        finally:
            if is_new and (held := self._held_object()) and self.has_vanished():
                self._unmark(held)

    def release(self) -> Outcome:
        # An XR's composed resources are all deleted at once. Waiting here orders the deletions.
        if meta.COMPOSITE in meta.labels(self.obj) and (user := self._surviving_user()):
            waiting = f"Waiting for {meta.describe(user)} to be deleted"
            self.set(conditions.DELETING.saying(waiting))
            return RequeueAfter(WAIT)
        self._release_used()
        self.remove_finalizer(FINALIZER)
        return Done()

    def _hold(self) -> Outcome:
        kind, target = self._resolve("of")
        user = self._resolve("by") if "by" in self.spec else None
        if self._held_object() not in (None, target):
            self._release_used()
        if user and target.namespace != self.context.key.namespace:
            self._add_owner(*user)  # only a user that exists may reach into another namespace
        used = self._mark(kind, target)
        is_protected = meta.is_deleting(used) or self._enforce(kind, target)
        if user:
            self._add_owner(*user)
        if not is_protected:
            waiting = f"The API server does not yet enforce the admission policy {policy.NAME}"
            self.set(conditions.CREATING.saying(waiting))
            return Retry()
        if not conditions.is_true(self.obj, conditions.READY):
            self.normal("UsageConfigured", f"{meta.describe(used)} is protected from deletion")
        self.set(conditions.AVAILABLE)
        return RequeueAfter(POLL)

    def _resolve(self, field: ReferenceName) -> tuple[Kind, ObjectIdentity]:
        with self.step("ResolveSelectors", f"cannot resolve spec.{field}"):
            kind = references.kind_at(self.context.client, self.obj, field)
            while not (target := references.target(self.obj, field)):
                reference = references.select(self.context.client, self.obj, field, kind)
                self.patch(spec={field: {"resourceRef": reference}})
            return kind, target

    def _mark(self, kind: Kind, target: ObjectIdentity) -> Object:
        with self.step("GetUsedResource", "cannot read the used resource"):
            if target.namespace == self.context.key.namespace:
                self.context.client.get(kind, target.key)
            else:
                self._require_consent(kind, target)
        # Record the target on the Usage first, so that a marked object can always be unmarked.
        labels = {marks.HOLDS: target.digest}
        annotations = {marks.HOLDS: str(target), kinds.DETAILS: self._details(target)}
        is_noted = annotations.items() <= meta.annotations(self.obj).items()
        if not (is_noted and meta.has_labels(self.obj, labels)):
            self.patch(metadata={"labels": labels, "annotations": annotations})
        with self.step("AddInUseLabel", "cannot mark the used resource"):
            if not (used := marks.refresh(self.context.client, kind, target)):
                raise UsageReferenceError("it has just been deleted")
            return used

    def _require_consent(self, kind: Kind, target: ObjectIdentity) -> None:
        """Raises unless the object allows this namespace, without revealing whether it exists."""
        used = marks.refresh(self.context.client, kind, target)  # ends a hold that is not allowed
        if not (used and references.may_hold(self.obj, used)):
            raise UsageReferenceError(
                f"{kind.kind} {target.key} does not exist, or does not list this namespace in"
                f" its annotation {references.USABLE_FROM}"
            )

    def _enforce(self, kind: Kind, target: ObjectIdentity) -> bool:
        # If the policy is removed later, the check clears Ready and the next reconcile reinstalls.
        if not conditions.is_true(self.obj, conditions.READY):
            with self.step("EnforceUsage", "cannot install the admission policy"):
                policy.install(self.context.client)
        with self.step("EnforceUsage", "cannot check that deletion is refused"):
            return policy.protects(self.context.client, kind, target.key)

    def _add_owner(self, kind: Kind, target: ObjectIdentity) -> None:
        with self.step("GetUsingResource", "cannot read the using resource"):
            owner = meta.reference_to(self.context.client.get(kind, target.key))
        owner.pop("namespace", None)
        owners = self.obj["metadata"].get("ownerReferences") or []
        if all(other["uid"] != owner["uid"] for other in owners):
            self.patch(metadata={"ownerReferences": [*owners, owner]})

    def _surviving_user(self) -> Object | None:
        if not self._held_object() or not (user := references.target(self.obj, "by")):
            return None
        with self.step("GetUsingResource", "cannot read the using resource"):
            kind = discovery.find(self.context.client, user.group, user.kind)
            return self.context.client.find(kind, user.key) if kind else None

    def _release_used(self) -> None:
        if not (held := self._held_object()):
            return
        if marks.HOLDS in meta.labels(self.obj):
            self.patch(metadata={"labels": {marks.HOLDS: None}})
        freed = self._unmark(held)
        if freed and self.spec.get("replayDeletion") and held == references.target(self.obj, "of"):
            self._replay(*freed)

    def _unmark(self, held: ObjectIdentity) -> tuple[Kind, Object] | None:
        """Returns the used object, if it exists and no other Usage holds it."""
        with self.step("RemoveInUseLabel", "cannot unmark the used resource"):
            kind = discovery.find(self.context.client, held.group, held.kind)
            if not kind or kind.namespaced != bool(held.namespace):
                return None
            used = marks.refresh(self.context.client, kind, held)
        return (kind, used) if used and marks.SEAL not in meta.annotations(used) else None

    def _replay(self, kind: Kind, used: Object) -> None:
        with self.step("ReplayDeletion", "cannot delete the used resource"):
            if propagation := replay.awaited_policy(self.context.client, used):
                self.context.client.delete(kind, Key.of(used), read=used, propagation=propagation)
                self.normal("ReplayDeletion", f"Deleted {meta.describe(used)}")

    def _held_object(self) -> ObjectIdentity | None:
        return ObjectIdentity.parse(meta.annotations(self.obj).get(marks.HOLDS, ""))

    def _details(self, used: ObjectIdentity) -> str:
        if reason := self.spec.get("reason"):
            return str(reason)[: marks.MAX_DETAIL]
        if not (user := references.target(self.obj, "by")):
            return "undefined"
        is_local = used.namespace == self.context.key.namespace
        where = "" if is_local else f" in namespace {used.namespace}"
        return f"{user.kind}/{user.name} uses {used.kind}/{used.name}{where}"
