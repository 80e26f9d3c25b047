"""One pass over a managed resource. The loop owns all ordering; a provider only answers."""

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
from reconcilers.telemetry import passes

FINALIZER = "finalizer.managedresource.crossplane.io"


@dataclass(frozen=True, kw_only=True)
class ManagedReconciler:
    """The loop for one kind. Its declaration documents these settings."""

    kind: Kind
    configs: Configs
    classic: bool = False
    """Claims can bind to it, and its external resource is retained unless it says otherwise."""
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
        subject = ReconciledObject(run, self.kind, obj)
        current = _Reconcile(self, subject)
        try:
            outcome = current.reconcile()
        except Exception:
            current.roll_back_if_vanished()
            raise
        current.roll_back_if_vanished()
        timing.measure_pass(self.kind, obj, subject.obj)
        return outcome

    def view(self, subject: ReconciledObject) -> Managed[Any]:
        """The resource as its provider sees it, before any credentials are read."""
        key, client, at_provider = subject.run.key, subject.run.client, None
        # One that an older version of the provider wrote must not stop it from being replaced.
        with suppress(KeyError, pydantic.ValidationError):
            at_provider = schema.load(self.at_provider, subject.status["atProvider"])
        return Managed(
            name=key.name,
            namespace=key.namespace,
            uid=subject.obj["metadata"]["uid"],
            external_name=meta.external_name(subject.obj),
            parameters=schema.load(self.parameters, subject.spec.get("forProvider")),
            spec=schema.load(self.spec, subject.spec) if self.spec else None,
            object=copy.deepcopy(subject.obj),
            at_provider=at_provider,
            policies=ManagementPolicy.of(subject.spec, classic=self.classic).actions,
            deleting=meta.is_deleting(subject.obj),
            _sources=Sources(client, key.namespace, subject.secrets),
            _cluster=client,
        )


class _Reconcile:
    _resource: Managed[Any]
    _publisher: secrets.Publisher

    def __init__(self, loop: ManagedReconciler, subject: ReconciledObject) -> None:
        self.policy = ManagementPolicy.of(subject.spec, classic=loop.classic)
        self._loop = loop
        self._subject = subject
        self._calls = session.ProviderSession(subject.run, loop.timeout)
        self._client = subject.run.client
        self._deleting = meta.is_deleting(subject.obj)
        self._rollback: Rollback | None = None

    def reconcile(self) -> Outcome:
        try:
            return self._subject.reconcile(self._run_and_stamp, paused=self.policy.paused)
        finally:
            try:
                self._calls.close()
            except Exception as error:
                message = f"disconnect failed: {self._subject.explain(error)}"
                self._subject.warning("CannotDisconnectFromProvider", message)

    def roll_back_if_vanished(self) -> None:
        if self._rollback and self._subject.has_vanished():
            self._rollback.run(self._subject, self._loop.external, self._loop.timeout)

    def _run_and_stamp(self) -> Outcome:
        try:
            return self._run()
        finally:
            if not self._loop.classic:
                self._subject.status["observedGeneration"] = self._subject.generation

    def _run(self) -> Outcome:
        self._check_policy()
        # The finalizer goes on before anything is created, so without it nothing is ours.
        holds_something = FINALIZER in meta.finalizers(self._subject.obj)
        if self._deleting and not (self.policy.deletes and holds_something):
            return self._let_go()
        self._initialize()
        if not self._deleting:  # a target that is already gone must not block deletion
            self._resolve_references()
        self._connect()
        seen = self._observe()
        if not self._deleting:
            self._guard(seen)
        if not seen.exists and timing.was_just_created(
            self._subject.obj, self._loop.creation_grace
        ):
            self._subject.normal("PendingExternalResource", "Waiting for it to appear")
            return Retry()
        if self._deleting:
            return self._delete(seen)
        self._require_existence_or_create(seen)
        self._publish(seen.connection)
        if not holds_something:
            with self._subject.step("CannotUpdateManagedResource", "cannot add the finalizer"):
                self._subject.add_finalizer(FINALIZER)
            self._rollback = Rollback(self._resource)
        with self._subject.step("CannotUpdateManagedResource", "retain failed"):
            self._calls.hook("retain", self._loop.external, lambda: self._resource)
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

    def _let_go(self) -> Outcome:
        subject = self._subject
        if was_held := FINALIZER in meta.finalizers(subject.obj):
            with subject.step("CannotUpdateManagedResource", "release failed"):
                self._calls.hook("release", self._loop.external, lambda: self._loop.view(subject))
        with subject.step("CannotUpdateManagedResource", "cannot remove the finalizer"):
            subject.remove_finalizer(FINALIZER)
        if was_held:
            timing.measure_deletion(subject.kind, subject.obj)
        self._loop.configs.release(self._client, subject.obj)
        return Done()

    def _initialize(self) -> None:
        subject, reason = self._subject, "CannotInitializeManagedResource"
        if not meta.external_name(subject.obj) and not self._loop.assigns_external_name:
            with subject.step(reason, "cannot set the external name"):
                subject.patch(metadata={"annotations": {meta.EXTERNAL_NAME: subject.run.key.name}})
        if meta.is_create_unfinished(subject.obj) and not self._loop.safe_to_recreate:
            subject.set(conditions.CREATING)
            raise StepError(
                reason,
                "cannot determine creation result: look for the external resource. If it exists,"
                f' set {meta.EXTERNAL_NAME} to its name and {meta.ADOPT} to "true". Then remove'
                f" {meta.CREATE_PENDING}",
                then=Done(),
            )

    def _resolve_references(self) -> None:
        with self._subject.step("CannotResolveResourceReferences", "cannot resolve references"):
            spec = copy.deepcopy(self._subject.spec)
            for reference in self._loop.references:
                reference.resolve(self._client, self._subject.obj, spec)
            if resolved := parameters.difference(self._subject.spec, spec):
                self._subject.patch(spec=resolved)

    def _connect(self) -> None:
        subject = self._subject
        with subject.step("CannotConnectToProvider", "connect failed"):
            credentials, config = self._loop.configs.open(subject)
            self._publisher = secrets.Publisher(self._client, subject.obj)
            self._hide(credentials)
            self._hide(self._publisher.details or {})
            self._resource = replace(
                self._loop.view(subject),
                config=config,
                credentials=credentials,
                connection=self._publisher.details,
            )
            self._calls.connect(self._loop.external, self._resource)

    def _observe(self) -> Observation:
        with self._subject.step("CannotObserveExternalResource", "observe failed"):
            try:
                seen = self._calls.call(lambda: self._calls.external.observe(self._resource))
            except RefusedError as error:
                seen = self._refused(error)
            if not isinstance(seen, Observation):
                raise TypeError("observe must return an Observation")
            if not seen.exists:
                self._subject.status.pop("atProvider", None)
            self._report(seen.at_provider)
        return seen

    def _refused(self, error: RefusedError) -> Observation:
        """Fails the pass, unless the resource is being deleted: it then has nothing to delete."""
        why = self._subject.explain(error)
        if self._deleting:
            self._subject.warning("KeptExternalResource", f"Deleted nothing: {why}")
            return Observation(exists=False, at_provider=error.at_provider)
        self._subject.status.pop("atProvider", None)
        self._report(error.at_provider)
        self._set_not_ready(conditions.REFUSED.saying(why))
        raise error

    def _report(self, at_provider: object) -> None:
        if isinstance(at_provider, self._loop.at_provider):
            self._subject.status["atProvider"] = schema.dump(at_provider)
        elif at_provider is not None:
            raise TypeError(f"at_provider must be a {self._loop.at_provider.__name__}")

    def _guard(self, seen: Observation) -> None:
        holds = self._loop.holds_data
        try:
            absence.guard(
                self._subject,
                self._resource,
                seen,
                holds_data=holds(self._resource.parameters) if callable(holds) else holds,
                assigns_external_name=self._loop.assigns_external_name,
            )
        except absence.ExternalAbsentError as error:
            self._set_not_ready(error.ready)
            raise

    def _delete(self, seen: Observation) -> Outcome:
        subject = self._subject
        if others := [f for f in meta.finalizers(subject.obj) if f != FINALIZER]:
            self._set_not_ready(conditions.DELETING.saying(f"Waiting for {', '.join(others)}"))
            return Retry()
        if not seen.exists:
            return self._let_go()
        self._set_not_ready(conditions.DELETING)
        with subject.step("CannotDeleteExternalResource", "delete failed"):
            self._calls.call(lambda: self._calls.external.delete(self._resource))
        subject.normal("DeletedExternalResource", "Asked for the external resource to be deleted")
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
        with self._subject.step("CannotPublishConnectionDetails", "cannot publish the Secret"):
            self._hide(details)
            self._publisher.publish(self._client, details)
        self._resource = replace(self._resource, connection=self._publisher.details)
        # A claim watches this status, and must hear when there is a new Secret to follow.
        if self._loop.classic and self._publisher.uid:
            self._subject.status["connectionDetails"] = {"secretUid": self._publisher.uid}

    def _publish_result(self, operation: str, result: object) -> None:
        """Unlike what observe reports, these details are said only once."""
        with self._subject.step("CannotPublishConnectionDetails", "cannot publish the Secret"):
            if not isinstance(result, Result | None):
                raise TypeError(f"{operation} must return a Result or None")
            if result and (details := result.connection):
                self._hide(details)
                self._subject.run.insist(lambda client: self._publisher.publish(client, details))
            self._report(result.at_provider if result else None)

    def _create(self) -> Outcome:
        subject = self._subject
        self._set_not_ready(conditions.CREATING)
        with subject.step("CannotCreateExternalResource", "create failed"):
            initial = schema.load(self._loop.parameters, parameters.at_creation(subject.spec))
            resource = replace(self._resource, parameters=initial)
            # The version check proves that nobody else has begun, and if we die during the call,
            # this stamp is all that says a resource may exist.
            subject.patch(metadata={"annotations": {meta.CREATE_PENDING: meta.timestamp()}})
            stamped = replace(resource, object=copy.deepcopy(subject.obj))
            self._rollback = Rollback(stamped, deletes=self.policy.deletes, is_expected=True)
            try:
                result = self._calls.call(lambda: self._calls.external.create(resource))
            except session.CallTimeoutError:
                raise  # it may yet succeed, so it has not failed
            except Exception:
                self._rollback.is_expected = False
                subject.record({meta.CREATE_FAILED: meta.timestamp()})
                raise
        assigned = result.external_name if isinstance(result, Result) else ""
        self._rollback.note(result)
        name = {meta.EXTERNAL_NAME: assigned} if assigned else {}
        doing = f"cannot record that {assigned or 'it'} was created"
        with subject.step("CannotUpdateManagedResource", doing):
            subject.record({meta.CREATE_SUCCEEDED: meta.timestamp(), **name})
        self._publish_result("create", result)
        subject.normal("CreatedExternalResource", "Asked for the external resource to be created")
        return Retry()

    def _confirm_creation(self, seen: Observation) -> None:
        """Once nothing is left of an interrupted create to finish. Until this stamp is set, every
        reader of the object takes that create to be still under way."""
        is_final = seen.up_to_date or not self.policy.allows("Update")
        if self._loop.safe_to_recreate and self._resource.is_half_created and is_final:
            with self._subject.step("CannotUpdateManagedResource", "cannot record its creation"):
                # Not our own time, which can be behind that of the worker that began it.
                began = meta.annotations(self._subject.obj)[meta.CREATE_PENDING]
                self._subject.patch(metadata={"annotations": {meta.CREATE_SUCCEEDED: began}})

    def _late_initialize(self, seen: Observation) -> None:
        if seen.late_init is None or not self.policy.allows("LateInitialize"):
            return
        spec = self._subject.spec
        given, initial = spec.get("forProvider") or {}, spec.get("initProvider") or {}
        if unset := parameters.late(given, initial, schema.dump(seen.late_init)):
            with self._subject.step("CannotUpdateManagedResource", "cannot save the parameters"):
                self._subject.patch(spec={"forProvider": unset})
                self._resource = replace(self._resource, parameters=self._parameters())

    def _report_readiness(self, seen: Observation) -> None:
        status = self._subject.status
        if seen.ready:
            self._subject.set(conditions.AVAILABLE)
            is_taken = status.get("bindingPhase") in (Phase.BOUND, Phase.RELEASED)
            if self._loop.classic and not is_taken:
                status["bindingPhase"] = Phase.UNBOUND
        else:
            now = conditions.CREATING if self._is_creating() else conditions.UNAVAILABLE
            self._set_not_ready(now.saying(seen.message))

    def _update(self, seen: Observation) -> Outcome:
        subject = self._subject
        if seen.up_to_date:
            subject.set(conditions.OBSERVE_MATCHED)
            passes.in_sync()
            return Retry() if self._is_creating() else self._poll(seen)
        if not self.policy.allows("Update"):
            subject.set(conditions.UPDATE_RESTRICTED.saying(seen.diff))
            return self._poll(seen)
        try:
            with subject.step("CannotUpdateExternalResource", "update failed"):
                result = self._calls.call(lambda: self._calls.external.update(self._resource))
        except StepError:
            subject.set(conditions.UPDATE_FAILED.saying(seen.diff))
            raise
        passes.corrected()
        subject.set(conditions.UPDATE_REQUESTED.saying(seen.diff))
        self._publish_result("update", result)
        because = f", because {seen.diff}" if seen.diff else ""
        subject.normal("UpdatedExternalResource", f"Updated the external resource{because}")
        return Retry(soon=True)

    def _is_creating(self) -> bool:
        ready = conditions.find({"status": self._subject.status}, conditions.READY)
        return ready.get("reason") == conditions.CREATING.reason

    def _set_not_ready(self, condition: conditions.Condition) -> None:
        self._subject.set(condition)
        if self._subject.status.get("bindingPhase") == Phase.UNBOUND:
            self._subject.status["bindingPhase"] = Phase.UNBINDABLE

    def _parameters(self) -> Model:
        return schema.load(self._loop.parameters, self._subject.spec.get("forProvider"))

    def _poll(self, seen: Observation) -> Outcome:
        return timing.next_poll(self._subject.obj, self._loop.poll, at_most=seen.poll)

    def _hide(self, values: Mapping[str, str]) -> None:
        self._subject.secrets.update(secrets.private_values(values))
