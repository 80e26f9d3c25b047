"""The reconciler of managed resources. It decides which provider call comes when."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pydantic

from reconcilers.managed import absence, parameters, secrets, session, timing
from reconcilers.managed.config_lookup import Configs
from reconcilers.managed.credentials import Sources
from reconcilers.managed.policy import ManagementPolicy
from reconcilers.managed.provider import External, Managed, Observation, RefusedError, Result
from reconcilers.managed.references import BoundReference
from reconcilers.managed.rollback import Rollback
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.keys import Kind
from reconcilers.resource.phases import Phase
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Done, Outcome, ReconcileContext, Retry
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError
from reconcilers.telemetry import notes

FINALIZER = "finalizer.managedresource.crossplane.io"


@dataclass(frozen=True, kw_only=True)
class ManagedReconciler:
    """Reconciles the managed resources of one kind. `Declared` documents these settings."""

    kind: Kind
    configs: Configs
    classic: bool = False
    """Claims can bind to this kind, and its external resources are retained by default."""
    spec: type[Model] | None = None
    parameters: type[Model]
    at_provider: type[Model]
    external: Callable[[], External[Any]]
    references: Sequence[BoundReference]
    assigns_external_name: bool
    safe_to_recreate: bool
    holds_data: bool | Callable[[Any], bool]
    creation_grace: float
    poll: float
    timeout: float

    def reconcile(self, run: ReconcileContext) -> Outcome:
        obj = run.client.find(self.kind, run.key)
        if obj is None:
            return Done()
        managed = ReconciledObject(run, self.kind, obj)
        current = _Reconcile(self, managed)
        try:
            outcome = current.reconcile()
        except Exception:
            current.roll_back_if_vanished()
            raise
        current.roll_back_if_vanished()
        timing.measure_reconcile(self.kind, obj, managed.obj)
        return outcome

    def view(self, managed: ReconciledObject) -> Managed[Any]:
        """The resource as its provider sees it, before any credentials are read."""
        key, client, at_provider = managed.run.key, managed.run.client, None
        # An `atProvider` that an older provider wrote may not load, and must not stop a reconcile.
        with suppress(KeyError, pydantic.ValidationError):
            at_provider = schema.load(self.at_provider, managed.status["atProvider"])
        return Managed(
            name=key.name,
            namespace=key.namespace,
            uid=managed.obj["metadata"]["uid"],
            external_name=meta.external_name(managed.obj),
            parameters=schema.load(self.parameters, managed.spec.get("forProvider")),
            spec=schema.load(self.spec, managed.spec) if self.spec else None,
            object=copy.deepcopy(managed.obj),
            at_provider=at_provider,
            policies=ManagementPolicy.of(managed.spec, classic=self.classic).actions,
            deleting=meta.is_deleting(managed.obj),
            _sources=Sources(client, key.namespace, managed.secrets),
            _cluster=client,
        )


class _Reconcile:
    """One reconcile of one managed resource. `_run` has the order of the steps."""

    _resource: Managed[Any]
    _publisher: secrets.Publisher

    def __init__(self, reconciler: ManagedReconciler, managed: ReconciledObject) -> None:
        self.policy = ManagementPolicy.of(managed.spec, classic=reconciler.classic)
        self._reconciler = reconciler
        self._managed = managed
        self._session = session.ProviderSession(managed.run, reconciler.timeout)
        self._client = managed.run.client
        self._deleting = meta.is_deleting(managed.obj)
        self._rollback: Rollback | None = None

    def reconcile(self) -> Outcome:
        try:
            return self._managed.reconcile(
                self._run_and_record_generation, paused=self.policy.paused
            )
        finally:
            try:
                self._session.close()
            except Exception as error:
                message = f"disconnect failed: {self._managed.explain(error)}"
                self._managed.warning("CannotDisconnectFromProvider", message)

    def roll_back_if_vanished(self) -> None:
        if self._rollback and self._managed.has_vanished():
            self._rollback.run(self._managed, self._reconciler.external, self._reconciler.timeout)

    def _run_and_record_generation(self) -> Outcome:
        try:
            return self._run()
        finally:
            if not self._reconciler.classic:
                self._managed.status["observedGeneration"] = self._managed.generation

    def _run(self) -> Outcome:
        self._check_policy()
        # The finalizer is added before any create, so without it there is nothing to delete.
        has_finalizer = FINALIZER in meta.finalizers(self._managed.obj)
        if self._deleting and not (self.policy.deletes and has_finalizer):
            return self._finalize()
        self._initialize()
        if not self._deleting:  # a target that is already gone must not block deletion
            self._resolve_references()
        self._connect()
        seen = self._observe()
        if not self._deleting:
            self._guard_absence(seen)
        if not seen.exists and timing.was_just_created(
            self._managed.obj, self._reconciler.creation_grace
        ):
            self._managed.normal("PendingExternalResource", "Waiting for it to appear")
            return Retry()
        if self._deleting:
            return self._delete(seen)
        self._require_existence_or_create(seen)
        self._publish(seen.connection)
        if not has_finalizer:
            with self._managed.step("CannotUpdateManagedResource", "cannot add the finalizer"):
                self._managed.add_finalizer(FINALIZER)
            self._rollback = Rollback(self._resource)
        with self._managed.step("CannotUpdateManagedResource", "retain failed"):
            self._session.hook("retain", self._reconciler.external, lambda: self._resource)
        if not seen.exists:
            return self._create()
        self._confirm_creation(seen)
        self._late_initialize(seen)
        self._report_readiness(seen)
        return self._update(seen)

    def _check_policy(self) -> None:
        if not self.policy.valid:
            raise StepError(
                "CannotUseInvalidManagementPolicy",
                f"spec.managementPolicies {sorted(self.policy.actions)} is not a supported set",
                then=Done(),
            )

    def _finalize(self) -> Outcome:
        managed = self._managed
        if had_finalizer := FINALIZER in meta.finalizers(managed.obj):
            with managed.step("CannotUpdateManagedResource", "release failed"):
                self._session.hook(
                    "release", self._reconciler.external, lambda: self._reconciler.view(managed)
                )
        with managed.step("CannotUpdateManagedResource", "cannot remove the finalizer"):
            managed.remove_finalizer(FINALIZER)
        if had_finalizer:
            timing.measure_deletion(managed.kind, managed.obj)
        self._reconciler.configs.release(self._client, managed.obj)
        return Done()

    def _initialize(self) -> None:
        managed, reason = self._managed, "CannotInitializeManagedResource"
        if not meta.external_name(managed.obj) and not self._reconciler.assigns_external_name:
            with managed.step(reason, "cannot set the external name"):
                managed.patch(metadata={"annotations": {meta.EXTERNAL_NAME: managed.run.key.name}})
        if meta.is_create_unfinished(managed.obj) and not self._reconciler.safe_to_recreate:
            managed.set(conditions.CREATING)
            raise StepError(
                reason,
                "cannot determine creation result: look for the external resource. If it exists,"
                f' set {meta.EXTERNAL_NAME} to its name and {meta.ADOPT} to "true". Then remove'
                f" {meta.CREATE_PENDING}",
                then=Done(),
            )

    def _resolve_references(self) -> None:
        with self._managed.step("CannotResolveResourceReferences", "cannot resolve references"):
            spec = copy.deepcopy(self._managed.spec)
            for reference in self._reconciler.references:
                reference.resolve(self._client, self._managed.obj, spec)
            if resolved := parameters.difference(self._managed.spec, spec):
                self._managed.patch(spec=resolved)

    def _connect(self) -> None:
        managed = self._managed
        with managed.step("CannotConnectToProvider", "connect failed"):
            credentials, config = self._reconciler.configs.open(managed)
            self._publisher = secrets.Publisher(self._client, managed.obj)
            self._hide(credentials)
            self._hide(self._publisher.details or {})
            self._resource = replace(
                self._reconciler.view(managed),
                config=config,
                credentials=credentials,
                connection=self._publisher.details,
            )
            self._session.connect(self._reconciler.external, self._resource)

    def _observe(self) -> Observation:
        with self._managed.step("CannotObserveExternalResource", "observe failed"):
            try:
                seen = self._session.call(lambda: self._session.external.observe(self._resource))
            except RefusedError as error:
                seen = self._handle_refusal(error)
            if not isinstance(seen, Observation):
                raise TypeError("observe must return an Observation")
            if not seen.exists:
                self._managed.status.pop("atProvider", None)
            self._report_at_provider(seen.at_provider)
        return seen

    def _handle_refusal(self, error: RefusedError) -> Observation:
        """Fails the reconcile or, during a deletion, reports that there is nothing to delete."""
        why = self._managed.explain(error)
        if self._deleting:
            self._managed.warning("KeptExternalResource", f"Deleted nothing: {why}")
            return Observation(exists=False, at_provider=error.at_provider)
        self._managed.status.pop("atProvider", None)
        self._report_at_provider(error.at_provider)
        self._set_not_ready(conditions.REFUSED.saying(why))
        raise error

    def _report_at_provider(self, at_provider: object) -> None:
        if isinstance(at_provider, self._reconciler.at_provider):
            self._managed.status["atProvider"] = schema.dump(at_provider)
        elif at_provider is not None:
            raise TypeError(f"at_provider must be a {self._reconciler.at_provider.__name__}")

    def _guard_absence(self, seen: Observation) -> None:
        holds = self._reconciler.holds_data
        try:
            absence.guard(
                self._managed,
                self._resource,
                seen,
                holds_data=holds(self._resource.parameters) if callable(holds) else holds,
                assigns_external_name=self._reconciler.assigns_external_name,
            )
        except absence.ExternalAbsentError as error:
            self._set_not_ready(error.ready)
            raise

    def _delete(self, seen: Observation) -> Outcome:
        managed = self._managed
        if others := [f for f in meta.finalizers(managed.obj) if f != FINALIZER]:
            self._set_not_ready(conditions.DELETING.saying(f"Waiting for {', '.join(others)}"))
            return Retry()
        if not seen.exists:
            return self._finalize()
        self._set_not_ready(conditions.DELETING)
        with managed.step("CannotDeleteExternalResource", "delete failed"):
            self._session.call(lambda: self._session.external.delete(self._resource))
        managed.normal("DeletedExternalResource", "Asked for the external resource to be deleted")
        return Retry(soon=True)

    def _require_existence_or_create(self, seen: Observation) -> None:
        if not seen.exists and not self.policy.allows("Create"):
            self._set_not_ready(conditions.UNAVAILABLE)
            raise StepError(
                "CannotObserveExternalResource",
                "observe failed: external resource does not exist",
                then=self._poll(seen),
            )

    def _publish(self, details: Mapping[str, str]) -> None:
        with self._managed.step("CannotPublishConnectionDetails", "cannot publish the Secret"):
            self._hide(details)
            self._publisher.publish(self._client, details)
        self._resource = replace(self._resource, connection=self._publisher.details)
        # The claim's controller watches this status, and learns from it that the Secret is new.
        if self._reconciler.classic and self._publisher.uid:
            self._managed.status["connectionDetails"] = {"secretUid": self._publisher.uid}

    def _publish_result(self, operation: str, result: object) -> None:
        """Publishes the result of a create or update. The write is retried even past the deadline,
        because the provider returns these details only once."""
        with self._managed.step("CannotPublishConnectionDetails", "cannot publish the Secret"):
            if not isinstance(result, Result | None):
                raise TypeError(f"{operation} must return a Result or None")
            if result and (details := result.connection):
                self._hide(details)
                self._managed.run.write_critical(
                    lambda client: self._publisher.publish(client, details)
                )
            self._report_at_provider(result.at_provider if result else None)

    def _create(self) -> Outcome:
        managed = self._managed
        self._set_not_ready(conditions.CREATING)
        with managed.step("CannotCreateExternalResource", "create failed"):
            initial = schema.load(self._reconciler.parameters, parameters.at_creation(managed.spec))
            resource = replace(self._resource, parameters=initial)
            # The patch checks the resourceVersion, so no other worker has begun a create. If this
            # worker dies during the call, only this annotation shows that a resource may exist.
            managed.patch(metadata={"annotations": {meta.CREATE_PENDING: meta.timestamp()}})
            stamped = replace(resource, object=copy.deepcopy(managed.obj))
            self._rollback = Rollback(stamped, deletes=self.policy.deletes, is_expected=True)
            try:
                result = self._session.call(lambda: self._session.external.create(resource))
            except session.CallTimeoutError:
                raise  # it may yet succeed, so it has not failed
            except Exception:
                self._rollback.is_expected = False
                managed.record({meta.CREATE_FAILED: meta.timestamp()})
                raise
        assigned = result.external_name if isinstance(result, Result) else ""
        self._rollback.note(result)
        name = {meta.EXTERNAL_NAME: assigned} if assigned else {}
        doing = f"cannot record that {assigned or 'it'} was created"
        with managed.step("CannotUpdateManagedResource", doing):
            managed.record({meta.CREATE_SUCCEEDED: meta.timestamp(), **name})
        self._publish_result("create", result)
        managed.normal("CreatedExternalResource", "Asked for the external resource to be created")
        return Retry()

    def _confirm_creation(self, seen: Observation) -> None:
        """Records an interrupted create as succeeded, once nothing is left of it to finish."""
        is_final = seen.up_to_date or not self.policy.allows("Update")
        if self._reconciler.safe_to_recreate and self._resource.is_half_created and is_final:
            with self._managed.step("CannotUpdateManagedResource", "cannot record its creation"):
                # Reuse the start time: this worker's clock may be behind the first worker's.
                began = meta.annotations(self._managed.obj)[meta.CREATE_PENDING]
                self._managed.patch(metadata={"annotations": {meta.CREATE_SUCCEEDED: began}})

    def _late_initialize(self, seen: Observation) -> None:
        if seen.late_init is None or not self.policy.allows("LateInitialize"):
            return
        spec = self._managed.spec
        given, initial = spec.get("forProvider") or {}, spec.get("initProvider") or {}
        if unset := parameters.late(given, initial, schema.dump(seen.late_init)):
            with self._managed.step("CannotUpdateManagedResource", "cannot save the parameters"):
                self._managed.patch(spec={"forProvider": unset})
                self._resource = replace(self._resource, parameters=self._parameters())

    def _report_readiness(self, seen: Observation) -> None:
        status = self._managed.status
        if seen.ready:
            self._managed.set(conditions.AVAILABLE)
            is_taken = status.get("bindingPhase") in (Phase.BOUND, Phase.RELEASED)
            if self._reconciler.classic and not is_taken:
                status["bindingPhase"] = Phase.UNBOUND
        else:
            now = conditions.CREATING if self._is_creating() else conditions.UNAVAILABLE
            self._set_not_ready(now.saying(seen.message))

    def _update(self, seen: Observation) -> Outcome:
        managed = self._managed
        if seen.up_to_date:
            managed.set(conditions.OBSERVE_MATCHED)
            notes.in_sync()
            return Retry() if self._is_creating() else self._poll(seen)
        if not self.policy.allows("Update"):
            managed.set(conditions.UPDATE_RESTRICTED.saying(seen.diff))
            return self._poll(seen)
        try:
            with managed.step("CannotUpdateExternalResource", "update failed"):
                result = self._session.call(lambda: self._session.external.update(self._resource))
        except StepError:
            managed.set(conditions.UPDATE_FAILED.saying(seen.diff))
            raise
        notes.corrected()
        managed.set(conditions.UPDATE_REQUESTED.saying(seen.diff))
        self._publish_result("update", result)
        because = f", because {seen.diff}" if seen.diff else ""
        managed.normal("UpdatedExternalResource", f"Updated the external resource{because}")
        return Retry(soon=True)

    def _is_creating(self) -> bool:
        ready = conditions.find({"status": self._managed.status}, conditions.READY)
        return ready.get("reason") == conditions.CREATING.reason

    def _set_not_ready(self, condition: conditions.Condition) -> None:
        self._managed.set(condition)
        if self._managed.status.get("bindingPhase") == Phase.UNBOUND:
            self._managed.status["bindingPhase"] = Phase.UNBINDABLE

    def _parameters(self) -> Model:
        return schema.load(self._reconciler.parameters, self._managed.spec.get("forProvider"))

    def _poll(self, seen: Observation) -> Outcome:
        return timing.next_poll(self._managed.obj, self._reconciler.poll, at_most=seen.poll)

    def _hide(self, values: Mapping[str, str]) -> None:
        self._managed.secrets.update(secrets.private_values(values))
