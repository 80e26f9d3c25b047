"""One pass over a classic claim: schedule, provision, bind, and in the end release."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from reconcilers.claims import propagation, release, scheduling
from reconcilers.claims.class_binding import ClassBinding, pointer_to, provisioned_key
from reconcilers.claims.provisioning import Provisioner, wrong_kind
from reconcilers.kube.errors import ConflictError, NotFoundError
from reconcilers.managed import secrets
from reconcilers.resource import conditions, meta
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import SECRET, Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.resource.phases import Phase
from reconcilers.runtime.controller import (
    Dependency,
    Done,
    Outcome,
    ReconcileContext,
    RequeueAfter,
    Retry,
)
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError

FINALIZER = "finalizer.resourceclaim.crossplane.io"

# Watches wake a waiting claim at once. Looking again as well covers anything that they miss.
LOOK_AGAIN = RequeueAfter(30)
_RELEASE_TRIES = 20

WAITING = Condition(
    conditions.READY, False, "Managed claim is waiting for managed resource to become bindable"
)


@dataclass(frozen=True)
class ClaimReconciler:
    """The loop for one claim kind, over every class kind that can satisfy it."""

    kind: Kind
    routes: Sequence[ClassBinding]

    def reconcile(self, run: ReconcileContext) -> Outcome:
        obj = run.client.find(self.kind, run.key)
        if obj is None:
            release.release_abandoned(run.client, self.kind, run.key, self.resource_kinds)
            return Done()
        subject = ReconciledObject(run, self.kind, obj)
        return subject.reconcile(_Reconcile(self, subject).run)

    def dependencies(self, claim: Object) -> Iterator[Dependency]:
        if secret := secrets.key_of(claim):
            yield Dependency(SECRET, secret)
        if reference := dig(claim, "spec", "resourceRef"):
            if kind := self.resource_kind(reference):
                yield Dependency(kind, Key("", reference["name"]))
        else:
            yield from (Dependency(route.class_kind) for route in self.routes)

    @property
    def resource_kinds(self) -> list[Kind]:
        return list(dict.fromkeys(route.resource_kind for route in self.routes))

    def resource_kind(self, reference: Object) -> Kind | None:
        return next((kind for kind in self.resource_kinds if kind.matches(reference)), None)


class _Reconcile:
    def __init__(self, loop: ClaimReconciler, claim: ReconciledObject) -> None:
        self._loop = loop
        self._claim = claim
        self._client = claim.run.client
        self._provisioner = Provisioner(claim, loop.routes)

    def run(self) -> Outcome:
        claim = self._claim
        if meta.is_deleting(claim.obj):
            return self._delete()
        if not claim.spec.get("resourceRef") and not claim.spec.get("classRef"):
            classes = [route.class_kind for route in self._loop.routes]
            if not scheduling.schedule(claim, classes):
                claim.status.pop("bindingPhase", None)
                return LOOK_AGAIN
        try:
            kind, resource = self._load() if claim.spec.get("resourceRef") else self._provision()
            self._must_be_ours_to_bind(resource)
            if self._is_ours(resource) and self._provisioner.correct(kind, resource):
                claim.set(WAITING.saying(f"Applying the edit to {meta.describe(resource)}"))
                return Retry(soon=True)
        except StepError as error:
            if error.reason != "CannotGetManagedResource":  # that proves nothing about the binding
                claim.status.pop("bindingPhase", None)
            claim.set(conditions.UNAVAILABLE.saying(str(error)))
            raise
        self._add_finalizer()
        if not self._is_bindable(resource):
            return self._wait(kind, resource)
        return self._bind(kind, resource)

    def _load(self) -> tuple[Kind, Object]:
        reference = self._claim.spec["resourceRef"]
        kind = self._loop.resource_kind(reference)
        if kind is None:
            message = wrong_kind("resourceRef", reference, self._loop.resource_kinds)
            raise StepError("CannotGetManagedResource", message, then=LOOK_AGAIN)
        with self._claim.step("CannotGetManagedResource", "cannot get the managed resource"):
            resource = self._client.find(kind, Key("", reference["name"]))
        if resource is None:
            message = f"{kind.kind} {reference['name']} does not exist"
            raise StepError("ManagedResourceNotFound", message, then=LOOK_AGAIN)
        return kind, resource

    def _provision(self) -> tuple[Kind, Object]:
        claim = self._claim
        self._add_finalizer()
        with claim.step("CannotGetManagedResource", "cannot get the managed resource"):
            found = next(self._provisioned(), None)  # by a pass that died before saving its name
        if found and not self._provisioner.discard(*found):
            kind, resource = found
        else:
            found, (kind, resource) = None, self._provisioner.create()
        with claim.step("CannotUpdateResourceClaim", "cannot save the resource's name"):
            try:
                claim.patch(spec={"resourceRef": pointer_to(resource)})
            except (NotFoundError, ConflictError):
                if not found and claim.has_vanished():
                    self._take_back(kind, Key.of(resource))
                raise
        return kind, resource

    def _take_back(self, kind: Kind, key: Key) -> None:
        for _ in range(_RELEASE_TRIES):  # the resource's own first pass is writing to it too
            with suppress(ConflictError):
                if (resource := self._client.find(kind, key)) and self._is_ours(resource):
                    release.release(self._client, kind, resource)
                return

    def _provisioned(self) -> Iterator[tuple[Kind, Object]]:
        for kind in self._loop.resource_kinds:
            if resource := self._client.find(kind, provisioned_key(self._claim.obj)):
                yield kind, resource

    def _must_be_ours_to_bind(self, resource: Object) -> None:
        """Checked first on every pass. The refusal does not say whose the resource is."""
        if meta.controller_of(resource):
            why = "is part of a composite resource"
        elif dig(resource, "status", "bindingPhase") == Phase.RELEASED:
            why = "was released by an earlier claim, and is never bound again"
        elif self._is_ours(resource):
            return
        elif dig(resource, "spec", "claimRef"):
            why = "belongs to another claim"
        elif meta.is_deleting(resource):
            why = "is being deleted"
        else:
            return
        message = f"cannot bind: {meta.describe(resource)} {why}"
        raise StepError("CannotBindManagedResource", message, then=LOOK_AGAIN)

    def _is_ours(self, resource: Object) -> bool:
        return release.names_claim(resource, self._loop.kind, self._claim.run.key)

    def _is_bindable(self, resource: Object) -> bool:
        phase = dig(resource, "status", "bindingPhase")
        return bool(phase == Phase.UNBOUND or (phase == Phase.BOUND and self._is_ours(resource)))

    def _add_finalizer(self) -> None:
        with self._claim.step("CannotUpdateResourceClaim", "cannot add the finalizer"):
            self._claim.add_finalizer(FINALIZER)

    def _wait(self, kind: Kind, resource: Object) -> Outcome:
        claim = self._claim
        if self._is_ours(resource):
            self._provisioner.report_edits(kind, resource)
        if conditions.find(claim.obj, conditions.READY).get("reason") != WAITING.reason:
            claim.normal("WaitingToBind", f"Waiting for {meta.describe(resource)}", resource)
        claim.status.pop("bindingPhase", None)
        claim.set(WAITING.saying(_trouble(resource)))
        return Done() if self._is_ours(resource) else LOOK_AGAIN

    def _bind(self, kind: Kind, resource: Object) -> Outcome:
        claim = self._claim
        with claim.step("CannotBindManagedResource", "cannot bind"):
            # Of claims that race, this write has one winner. So it comes before the Secret.
            if not self._is_ours(resource):
                resource = release.set_claim_ref(
                    self._client, kind, resource, pointer_to(claim.obj)
                )
        try:
            with claim.step("CannotPropagateConnectionDetails", "cannot copy the Secret"):
                propagation.propagate(self._client, resource, claim.obj)
        except StepError as error:
            claim.set(conditions.UNAVAILABLE.saying(str(error)))
            raise
        with claim.step("CannotBindManagedResource", "cannot bind"):
            resource = release.set_phase(self._client, kind, resource, Phase.BOUND)
            if (name := meta.external_name(resource)) != meta.external_name(claim.obj):
                claim.patch(metadata={"annotations": {meta.EXTERNAL_NAME: name or None}})
        if claim.status.get("bindingPhase") != Phase.BOUND:
            claim.normal("BoundManagedResource", f"Bound to {meta.describe(resource)}", resource)
        claim.status["bindingPhase"] = Phase.BOUND
        if conditions.is_true(resource, conditions.READY):
            claim.set(conditions.AVAILABLE)
        else:
            claim.set(conditions.UNAVAILABLE.saying(_trouble(resource)))
        self._provisioner.report_edits(kind, resource)
        return Done()

    def _delete(self) -> Outcome:
        claim = self._claim
        if FINALIZER in meta.finalizers(claim.obj):
            claim.set(conditions.DELETING)
            with claim.step("CannotUnbindManagedResource", "cannot unbind"):
                for kind, resource in self._held():
                    release.release(self._client, kind, resource)
                    claim.normal("UnboundManagedResource", f"Released {meta.describe(resource)}")
        with claim.step("CannotUpdateResourceClaim", "cannot remove the finalizer"):
            claim.remove_finalizer(FINALIZER)
        return Done()

    def _held(self) -> list[tuple[Kind, Object]]:
        """The resources that name this claim. Pointing at one is not enough to release it."""
        found = list(self._provisioned())
        reference = self._claim.spec.get("resourceRef") or {}
        if kind := self._loop.resource_kind(reference):
            key = Key("", reference["name"])
            is_new = all((kind, key) != (k, Key.of(r)) for k, r in found)
            if is_new and (resource := self._client.find(kind, key)):
                found.append((kind, resource))
        elif reference:  # of a kind that was known when the finalizer went on
            raise StepError(
                "CannotUnbindManagedResource",
                f"cannot unbind: no controller here binds a {reference['kind']}:"
                " switch it on, or correct spec.resourceRef",
            )
        return [(kind, resource) for kind, resource in found if self._is_ours(resource)]


def _trouble(resource: Object) -> str:
    """Why a resource is not ready. A claim's owner is often not allowed to go and look."""
    synced = conditions.find(resource, conditions.SYNCED)
    worst = (
        synced if synced.get("status") == "False" else conditions.find(resource, conditions.READY)
    )
    why = worst.get("message") or worst.get("reason")
    return f"{meta.describe(resource)}: {why}" if why else f"Waiting for {meta.describe(resource)}"
