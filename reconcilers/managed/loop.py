"""One pass over a managed resource. The loop owns all ordering; a provider only answers."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import durationpy

from reconcilers.managed import secrets, session
from reconcilers.managed.policy import Policy
from reconcilers.managed.provider import External, Managed, Observation, Result
from reconcilers.managed.references import Reference
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.crds import Phase
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Done, Outcome, RequeueAfter, Retry, Run
from reconcilers.runtime.subject import StepError, Subject

FINALIZER = "finalizer.managedresource.crossplane.io"


@dataclass(frozen=True, kw_only=True)
class Loop:
    """The loop for one kind. `ManagedKind` documents these settings."""

    kind: Kind
    provider_kind: Kind
    parameters: type[Model]
    at_provider: type[Model]
    external: Callable[[], External[Any]]
    references: Sequence[Reference]
    assigns_external_name: bool
    safe_to_recreate: bool
    creation_grace: float
    poll: float
    timeout: float

    def reconcile(self, run: Run) -> Outcome:
        obj = run.client.find(self.kind, run.key)
        if obj is None:
            return Done()
        subject = Subject(run, self.kind, obj)
        calls = session.Session(run, self.timeout)
        current = _Pass(self, subject, calls)
        try:
            return subject.reconcile(current.run, paused=current.policy.paused)
        finally:
            try:
                calls.close()
            except Exception as error:
                message = f"disconnect failed: {subject.explain(error)}"
                subject.warning("CannotDisconnectFromProvider", message)


class _Pass:
    _resource: Managed[Any]
    _publisher: secrets.Publisher

    def __init__(self, loop: Loop, subject: Subject, calls: session.Session) -> None:
        self.policy = Policy.of(subject.spec)
        self._loop = loop
        self._subject = subject
        self._calls = calls
        self._client = subject.run.client
        self._deleting = meta.is_deleting(subject.obj)

    def run(self) -> Outcome:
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
        if not seen.exists and self._was_just_created():
            self._subject.normal("PendingExternalResource", "Waiting for it to appear")
            return Retry()
        if self._deleting:
            return self._delete(seen)
        self._require_existence_or_create(seen)
        self._publish(seen.connection)
        with self._subject.step("CannotUpdateManagedResource", "cannot add the finalizer"):
            self._subject.add_finalizer(FINALIZER)
        if not seen.exists:
            return self._create()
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
        with self._subject.step("CannotUpdateManagedResource", "cannot remove the finalizer"):
            self._subject.remove_finalizer(FINALIZER)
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
                "cannot determine creation result: look for the external resource, set"
                f" {meta.EXTERNAL_NAME} if it exists, then remove {meta.CREATE_PENDING}",
                then=Done(),
            )

    def _resolve_references(self) -> None:
        with self._subject.step("CannotResolveResourceReferences", "cannot resolve references"):
            resolved: Object = {}
            for reference in self._loop.references:
                resolved |= reference.resolve(self._client, self._subject.obj)
            if resolved:
                self._subject.patch(spec={"forProvider": resolved})

    def _connect(self) -> None:
        subject = self._subject
        with subject.step("CannotConnectToProvider", "connect failed"):
            provider = subject.spec["providerRef"]["name"]
            credentials = session.credentials(self._client, self._loop.provider_kind, provider)
            self._publisher = secrets.Publisher(self._client, subject.obj)
            self._hide(credentials)
            self._hide(self._publisher.details or {})
            self._resource = Managed(
                name=subject.run.key.name,
                uid=subject.obj["metadata"]["uid"],
                external_name=meta.external_name(subject.obj),
                parameters=self._parameters(),
                deleting=self._deleting,
                credentials=credentials,
                connection=self._publisher.details,
            )
            self._calls.connect(self._loop.external, self._resource)

    def _observe(self) -> Observation:
        with self._subject.step("CannotObserveExternalResource", "observe failed"):
            seen = self._calls.call(lambda: self._calls.external.observe(self._resource))
            if not isinstance(seen, Observation):
                raise TypeError("observe must return an Observation")
            if not isinstance(seen.at_provider, self._loop.at_provider | None):
                raise TypeError(f"at_provider must be a {self._loop.at_provider.__name__}")
            if seen.at_provider is not None:
                self._subject.status["atProvider"] = schema.dump(seen.at_provider)
            elif not seen.exists:
                self._subject.status.pop("atProvider", None)
        return seen

    def _was_just_created(self) -> bool:
        """Some systems do not show a new resource at once. Creating it again would make two."""
        created = meta.parse_time(meta.annotations(self._subject.obj).get(meta.CREATE_SUCCEEDED))
        age = datetime.now(UTC) - (created or meta.NEVER)
        grace = timedelta(seconds=self._loop.creation_grace)
        return bool(grace) and abs(age) < grace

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
                then=self._poll(),
            )

    def _publish(self, details: Mapping[str, str]) -> None:
        with self._subject.step("CannotPublishConnectionDetails", "cannot publish the Secret"):
            self._hide(details)
            self._publisher.publish(self._client, details)
        self._resource = replace(self._resource, connection=self._publisher.details)
        # A claim watches this status, and must hear when there is a new Secret to follow.
        if self._publisher.uid:
            self._subject.status["connectionDetails"] = {"secretUid": self._publisher.uid}

    def _publish_result(self, operation: str, result: object) -> None:
        """Unlike what observe reports, these details are said only once."""
        with self._subject.step("CannotPublishConnectionDetails", "cannot publish the Secret"):
            if not isinstance(result, Result | None):
                raise TypeError(f"{operation} must return a Result or None")
            if result and (details := result.connection):
                self._hide(details)
                self._subject.run.insist(lambda client: self._publisher.publish(client, details))

    def _create(self) -> Outcome:
        subject = self._subject
        self._set_not_ready(conditions.CREATING)
        with subject.step("CannotCreateExternalResource", "create failed"):
            # The version check proves that nobody else has begun, and if we die during the call,
            # this stamp is all that says a resource may exist.
            subject.patch(metadata={"annotations": {meta.CREATE_PENDING: meta.timestamp()}})
            try:
                result = self._calls.call(lambda: self._calls.external.create(self._resource))
            except session.CallTimeoutError:
                raise  # it may yet succeed, so it has not failed
            except Exception:
                subject.record({meta.CREATE_FAILED: meta.timestamp()})
                raise
        assigned = result.external_name if isinstance(result, Result) else ""
        name = {meta.EXTERNAL_NAME: assigned} if assigned else {}
        doing = f"cannot record that {assigned or 'it'} was created"
        with subject.step("CannotUpdateManagedResource", doing):
            subject.record({meta.CREATE_SUCCEEDED: meta.timestamp(), **name})
        self._publish_result("create", result)
        subject.normal("CreatedExternalResource", "Asked for the external resource to be created")
        return Retry()

    def _late_initialize(self, seen: Observation) -> None:
        if seen.late_init is None or not self.policy.allows("LateInitialize"):
            return
        given = self._subject.spec.get("forProvider") or {}
        if unset := _missing(given, schema.dump(seen.late_init)):
            with self._subject.step("CannotUpdateManagedResource", "cannot save the parameters"):
                self._subject.patch(spec={"forProvider": unset})
                self._resource = replace(self._resource, parameters=self._parameters())

    def _report_readiness(self, seen: Observation) -> None:
        status = self._subject.status
        if seen.ready:
            self._subject.set(conditions.AVAILABLE)
            if status.get("bindingPhase") not in (Phase.BOUND, Phase.RELEASED):
                status["bindingPhase"] = Phase.UNBOUND
        else:
            now = conditions.CREATING if self._is_creating() else conditions.UNAVAILABLE
            self._set_not_ready(now.saying(seen.message))

    def _update(self, seen: Observation) -> Outcome:
        subject = self._subject
        if seen.up_to_date:
            subject.set(conditions.OBSERVE_MATCHED)
            return Retry() if self._is_creating() else self._poll()
        if not self.policy.allows("Update"):
            subject.set(conditions.UPDATE_RESTRICTED.saying(seen.diff))
            return self._poll()
        try:
            with subject.step("CannotUpdateExternalResource", "update failed"):
                result = self._calls.call(lambda: self._calls.external.update(self._resource))
        except StepError:
            subject.set(conditions.UPDATE_FAILED.saying(seen.diff))
            raise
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

    def _poll(self) -> Outcome:
        return RequeueAfter(poll_interval(self._subject.obj, self._loop.poll) * _jitter())

    def _hide(self, values: Mapping[str, str]) -> None:
        self._subject.secrets.update(secrets.private_values(values))


def poll_interval(obj: Object, default: float) -> float:
    try:
        asked: timedelta = durationpy.from_str(meta.annotations(obj)[meta.POLL_INTERVAL])
    except (KeyError, ValueError, OverflowError):
        return default
    return max(asked.total_seconds(), 1) if asked > timedelta() else default


def _jitter() -> float:
    # Only ever early, so that the interval is a promise.
    return random.uniform(0.9, 1)


def _missing(given: Object, observed: Object) -> Object:
    """The parts of `observed` that `given` does not set. False, 0 and "" count as set."""
    missing = {}
    for field, value in observed.items():
        if given.get(field) is None:
            missing[field] = value
        elif isinstance(value, dict) and (inner := _missing(given[field], value)):
            missing[field] = inner
    return missing
