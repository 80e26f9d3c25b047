"""The reconciler of classic claims: choose a class, provision, bind, and release on deletion."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from reconcilers.claims import propagation, release, scheduling
from reconcilers.claims.class_binding import (
    ClassBinding,
    pointer_to,
    provisioned_key,
    requested_name,
)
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

# Watches trigger a waiting claim's reconcile at once. The poll covers anything that they miss.
_POLL = RequeueAfter(30)
_RELEASE_TRIES = 20

WAITING = Condition(
    conditions.READY, False, "Managed claim is waiting for managed resource to become bindable"
)


@dataclass(frozen=True)
class ClaimReconciler:
    """Reconciles the claims of one kind, with every class kind that can satisfy them."""

    kind: Kind
    bindings: Sequence[ClassBinding]

    def reconcile(self, run: ReconcileContext) -> Outcome:
        obj = run.client.find(self.kind, run.key)
        if obj is None:
            release.release_abandoned(run.client, self.kind, run.key, self.resource_kinds)
            return Done()
        claim = ReconciledObject(run, self.kind, obj)
        return claim.reconcile(_Reconcile(self, claim).run)

    def dependencies(self, claim: Object) -> Iterator[Dependency]:
        if secret := secrets.key_of(claim):
            yield Dependency(SECRET, secret)
        if reference := dig(claim, "spec", "resourceRef"):
            if kind := self.resource_kind(reference):
                yield Dependency(kind, Key("", reference["name"]))
        else:
            yield from map(Dependency, self.class_kinds)
            # Known in advance, so that saving `resourceRef` needs no further reconcile.
            yield from (Dependency(kind, provisioned_key(claim)) for kind in self.resource_kinds)

    @property
    def class_kinds(self) -> list[Kind]:
        return list(dict.fromkeys(binding.class_kind for binding in self.bindings))

    @property
    def resource_kinds(self) -> list[Kind]:
        return list(dict.fromkeys(binding.resource_kind for binding in self.bindings))

    def resource_kind(self, reference: Object) -> Kind | None:
        return next((kind for kind in self.resource_kinds if kind.matches(reference)), None)


class _Reconcile:
    def __init__(self, reconciler: ClaimReconciler, claim: ReconciledObject) -> None:
        self._reconciler = reconciler
        self._claim = claim
        self._client = claim.context.client
        self._provisioner = Provisioner(claim, reconciler.bindings)
        self._had_finalizer = FINALIZER in meta.finalizers(claim.obj)

    def run(self) -> Outcome:
        claim = self._claim
        if meta.is_deleting(claim.obj):
            return self._delete()
        chosen = None
        if not claim.spec.get("resourceRef") and not claim.spec.get("classRef"):
            chosen = scheduling.schedule(claim, self._reconciler.class_kinds, FINALIZER)
            if chosen is None:
                claim.status.pop("bindingPhase", None)
                return _POLL
        try:
            is_named = claim.spec.get("resourceRef")
            kind, resource = self._load() if is_named else self._provision(chosen)
            self._check_may_bind(resource)
            if self._is_ours(resource) and self._provisioner.correct(kind, resource):
                claim.set(WAITING.saying(f"Applying the edit to {meta.describe(resource)}"))
                return Retry(soon=True)
        except StepError as error:
            # A failed read does not mean unbound.
            if error.reason != "CannotGetManagedResource":
                claim.status.pop("bindingPhase", None)
            claim.set(conditions.UNAVAILABLE.saying(str(error)))
            raise
        self._add_finalizer()
        if not self._is_bindable(resource):
            return self._wait(kind, resource)
        return self._bind(kind, resource)

    def _load(self) -> tuple[Kind, Object]:
        reference = self._claim.spec["resourceRef"]
        kind = self._reconciler.resource_kind(reference)
        if kind is None:
            message = wrong_kind("resourceRef", reference, self._reconciler.resource_kinds)
            raise StepError("CannotGetManagedResource", message, then=_POLL)
        with self._claim.step("CannotGetManagedResource", "cannot get the managed resource"):
            resource = self._client.find(kind, Key("", reference["name"]))
        if resource is None:
            message = f"{kind.kind} {reference['name']} does not exist"
            raise StepError("ManagedResourceNotFound", message, then=_POLL)
        return kind, resource

    def _provision(self, chosen_class: Object | None) -> tuple[Kind, Object]:
        claim = self._claim
        self._add_finalizer()
        with claim.step("CannotGetManagedResource", "cannot get the managed resource"):
            # A reconcile may have crashed before it saved the resource's name, but not before it
            # added the finalizer. If a person removed that, the create conflicts and is retried.
            keys = self._provisioned_keys() if self._had_finalizer else []
            found = next(self._existing(keys), None)
        if found and self._provisioner.discard(*found):
            found = None
        kind, resource = found or self._provisioner.create(chosen_class)
        metadata = {}
        if not requested_name(claim.obj):  # saves a write when the claim binds
            name = meta.external_name(resource)
            default = name if name == Key.of(resource).name else None
            metadata["annotations"] = {meta.EXTERNAL_NAME: default}
        with claim.step("CannotUpdateResourceClaim", "cannot save the resource's name"):
            try:
                claim.patch(metadata=metadata, spec={"resourceRef": pointer_to(resource)})
            except (NotFoundError, ConflictError):
                if not found and claim.has_vanished():
                    self._release_orphan(kind, Key.of(resource))
                raise
        return kind, resource

    def _release_orphan(self, kind: Kind, key: Key) -> None:
        for _ in range(_RELEASE_TRIES):  # the resource's own reconcile writes to it too
            with suppress(ConflictError):
                if (resource := self._client.find(kind, key)) and self._is_ours(resource):
                    release.release(self._client, kind, resource)
                return

    def _provisioned_keys(self) -> list[tuple[Kind, Key]]:
        key = provisioned_key(self._claim.obj)
        return [(kind, key) for kind in self._reconciler.resource_kinds]

    def _existing(self, keys: Sequence[tuple[Kind, Key]]) -> Iterator[tuple[Kind, Object]]:
        for kind, key in dict.fromkeys(keys):
            if resource := self._client.find(kind, key):
                yield kind, resource

    def _check_may_bind(self, resource: Object) -> None:
        """Raises unless this claim may bind. The error does not reveal who has the resource."""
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
        raise StepError("CannotBindManagedResource", message, then=_POLL)

    def _is_ours(self, resource: Object) -> bool:
        return release.names_claim(resource, self._reconciler.kind, self._claim.context.key)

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
        elif conditions.find(claim.obj, conditions.READY).get("reason") != WAITING.reason:
            claim.normal("WaitingToBind", f"Waiting for {meta.describe(resource)}", resource)
        claim.status.pop("bindingPhase", None)
        claim.set(WAITING.saying(_why_not_ready(resource)))
        return Done() if self._is_ours(resource) else _POLL

    def _bind(self, kind: Kind, resource: Object) -> Outcome:
        claim = self._claim
        with claim.step("CannotBindManagedResource", "cannot bind"):
            # If several claims race, only one wins this write, so it precedes the Secret's copy.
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
            claim.set(conditions.UNAVAILABLE.saying(_why_not_ready(resource)))
        self._provisioner.report_edits(kind, resource)
        return Done()

    def _delete(self) -> Outcome:
        claim = self._claim
        if FINALIZER in meta.finalizers(claim.obj):
            claim.set(conditions.DELETING)
            with claim.step("CannotUnbindManagedResource", "cannot unbind"):
                for kind, resource in self._bound_resources():
                    release.release(self._client, kind, resource)
                    claim.normal("UnboundManagedResource", f"Released {meta.describe(resource)}")
        with claim.step("CannotUpdateResourceClaim", "cannot remove the finalizer"):
            claim.remove_finalizer(FINALIZER)
        return Done()

    def _bound_resources(self) -> list[tuple[Kind, Object]]:
        """The resources whose `claimRef` names this claim. Only those may be released."""
        keys = self._provisioned_keys()
        reference = self._claim.spec.get("resourceRef") or {}
        if kind := self._reconciler.resource_kind(reference):
            keys.append((kind, Key("", reference["name"])))
        elif reference:  # the kind had a controller when the finalizer was added
            raise StepError(
                "CannotUnbindManagedResource",
                f"cannot unbind: no controller here binds a {reference['kind']}:"
                " switch it on, or correct spec.resourceRef",
            )
        found = self._existing(keys)
        return [(kind, resource) for kind, resource in found if self._is_ours(resource)]


def _why_not_ready(resource: Object) -> str:
    """Why a resource is not ready, for the claim's owner, who often may not read the resource."""
    synced = conditions.find(resource, conditions.SYNCED)
    worst = (
        synced if synced.get("status") == "False" else conditions.find(resource, conditions.READY)
    )
    why = worst.get("message") or worst.get("reason")
    return f"{meta.describe(resource)}: {why}" if why else f"Waiting for {meta.describe(resource)}"
