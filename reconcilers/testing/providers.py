"""Running a provider in the real `ManagedReconciler`, with no cluster."""

import math
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, Generic, cast

from reconcilers.kube.client import Client
from reconcilers.kube.events import Recorder
from reconcilers.managed import secrets as connections
from reconcilers.managed.config_lookup import Configs, ResolvedConfig
from reconcilers.managed.declaration import ManagedDeclaration
from reconcilers.managed.external import ExternalResource
from reconcilers.managed.parameters import merge_patch
from reconcilers.managed.provider import External, Managed, Observation, P
from reconcilers.managed.reconciler import FINALIZER, ManagedReconciler
from reconcilers.managed.session import check_provider
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.keys import SECRET, Key, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import ReconcileContext
from reconcilers.runtime.reconciled_object import ReconciledObject
from reconcilers.testing.memory import MemoryClient

_MAX_RECONCILES = 10
_CHANGES = ("create", "update", "delete")


class Trial(Generic[P]):
    """Drives one managed resource through a provider, from creation to deletion.

    The keywords after `secrets` are the fields of `Managed`. References are not resolved, and a new
    external resource must be observable at once.
    """

    def __init__(
        self,
        declared: ManagedDeclaration[P],
        parameters: P,
        *,
        name: str = "example",
        secrets: Mapping[str, Mapping[str, str]] | None = None,
        namespace: str | None = None,
        uid: str = "",
        external_name: str | None = None,
        spec: Model | None = None,
        config: Any = None,
        credentials: Mapping[str, str] | None = None,
        connection: Mapping[str, str] | None = MappingProxyType({}),
        at_provider: Model | None = None,
        policies: Iterable[str] = ("*",),
        object: Object | None = None,
        cluster: Client | None = None,
    ) -> None:
        self.calls: list[str] = []
        """Each create, update and delete so far."""
        kinds = declared.kinds()
        if namespace is None:
            namespace = "default" if any(kind.namespaced for kind in kinds) else ""
        if external_name is None and not declared.assigns_external_name:
            external_name = name
        kind = next((k for k in kinds if k.namespaced == bool(namespace)), kinds[0])
        self._cluster, self._log = cluster, _CallLog()
        self._config = ResolvedConfig(credentials or {}, config)
        spied = replace(
            declared,
            external=lambda: _Spy(declared.external(), self._log, cluster),
            creation_grace=0,
        )
        self._reconciler = ManagedReconciler(
            spied, kind, cast(Configs, _FixedConfig(self._config)), ()
        )
        self._memory = MemoryClient(secrets or {})
        client = cast(Client, self._memory)
        events = Recorder(client, "trial")
        self._context = ReconcileContext(Key(namespace, name), client, events, lambda: math.inf)

        uid = uid or str(uuid.uuid4())
        secret = Key(namespace or "default", uid)
        self._memory.create(kind, {"metadata": self._context.key._asdict()})
        self._patch(object or {})
        self._patch(
            {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                "metadata": {**self._context.key._asdict(), "uid": uid},
                "spec": {
                    **(schema.dump(spec) if spec else {}),
                    "forProvider": schema.dump(parameters),
                    "managementPolicies": list(policies),
                    "deletionPolicy": "Delete",
                    "writeConnectionSecretToRef": None if connection is None else secret._asdict(),
                },
                "status": {"atProvider": schema.dump(at_provider)} if at_provider else {},
            }
        )
        self.annotate({meta.EXTERNAL_NAME: external_name} if external_name else {})
        if connection:
            connections.Publisher(client, self._object).publish(client, connection)

    @property
    def resource(self) -> Managed[P]:
        """The resource as the provider would receive it in the next reconcile."""
        key = connections.key_of(self._object)
        managed = ReconciledObject(self._context, self._reconciler.kind, self._object)
        return replace(
            ExternalResource(self._reconciler.declared, managed).view(),
            config=self._config.config,
            credentials=self._config.credentials,
            connection=connections.decode(self._memory.find(SECRET, key)) if key else None,
            _cluster=self._cluster,
        )

    def annotate(self, annotations: Mapping[str, str | None]) -> None:
        """Sets annotations, as a user would. None removes one."""
        self._patch({"metadata": {"annotations": dict(annotations)}})

    def reconcile(self, parameters: P | None = None) -> Observation:
        """Reconciles until nothing is left to change, and returns the last observation."""
        if parameters is not None:
            changes = merge_patch(self._object["spec"]["forProvider"], schema.dump(parameters))
            self._patch({"spec": {"forProvider": changes}})
        seen = self._settle()
        assert seen, "the resource is paused or deleted, so observe was not called"
        return seen

    def delete(self) -> None:
        """Reconciles until the external resource is gone, or the policies have kept it."""
        # Add the finalizer too, so that a trial can begin with a deletion.
        self._patch(
            {"metadata": {"deletionTimestamp": meta.timestamp(), "finalizers": [FINALIZER]}}
        )
        self._settle()

    @property
    def _object(self) -> Object:
        obj = self._memory.find(self._reconciler.kind, self._context.key)
        assert obj
        return obj

    def _patch(self, patch: Object) -> None:
        self._memory.patch(self._reconciler.kind, self._context.key, patch)

    def _settle(self) -> Observation | None:
        for _ in range(_MAX_RECONCILES):
            self._reconcile_once()
            if not self._log.changes:
                return self._log.seen
        wanted, seen = self._log.changes[-1], self._log.seen
        raise AssertionError(f"{wanted} is still wanted after {_MAX_RECONCILES} passes: {seen}")

    def _reconcile_once(self) -> None:
        log = self._log = _CallLog()
        # A reconcile that removes the finalizer writes no status, so clear any earlier failure.
        status = self._object["status"]
        conditions.remove(status, conditions.SYNCED)
        self._patch({"status": status})
        self._reconciler.reconcile(self._context)
        self.calls += log.changes
        synced = conditions.find(self._object, conditions.SYNCED)
        if synced.get("status") == "False":
            raise log.error or AssertionError(synced["message"])
        if log.disconnect_error:
            raise log.disconnect_error


@dataclass(frozen=True)
class _FixedConfig:
    """Stands in for a ProviderConfig."""

    given: ResolvedConfig

    def open(self, resource: ReconciledObject) -> ResolvedConfig:
        return self.given

    def release(self, client: Client, resource: Object) -> None:
        pass


@dataclass
class _CallLog:
    """What the provider did in one reconcile."""

    changes: list[str] = field(default_factory=list)
    seen: Observation | None = None
    error: Exception | None = None
    disconnect_error: Exception | None = None


class _Spy:
    """Forwards each call to the provider, and logs its changes, observation and errors."""

    def __init__(self, external: External[Any], log: _CallLog, cluster: Client | None) -> None:
        check_provider(type(external))
        self._external = external
        self._log = log
        self._cluster = cluster

    def observe(self, resource: Managed[Any]) -> Observation:
        self._log.seen = seen = cast(Observation, self._call("observe", resource))
        return seen

    def create(self, resource: Managed[Any]) -> Any:
        return self._call("create", resource)

    def update(self, resource: Managed[Any]) -> Any:
        return self._call("update", resource)

    def delete(self, resource: Managed[Any]) -> None:
        self._call("delete", resource)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """The optional methods, for a provider that has them."""
        getattr(self._external, name)
        return lambda *resource: self._call(name, *resource)

    def _call(self, name: str, *resource: Managed[Any]) -> Any:
        if name in _CHANGES:
            self._log.changes.append(name)
        given = [replace(it, _cluster=self._cluster) for it in resource]
        try:
            return getattr(self._external, name)(*given)
        except Exception as error:
            if name == "disconnect":
                self._log.disconnect_error = error
            else:
                self._log.error = error
            raise
