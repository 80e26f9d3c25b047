"""Running a provider in the real managed loop, with no cluster."""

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
from reconcilers.managed.declaration import Declared
from reconcilers.managed.parameters import difference
from reconcilers.managed.provider import External, Managed, Observation, P
from reconcilers.managed.reconciler import FINALIZER
from reconcilers.managed.session import check_provider
from reconcilers.resource import conditions, meta, schema
from reconcilers.resource.keys import SECRET, Key, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import ReconcileContext
from reconcilers.runtime.reconciled_object import ReconciledObject
from reconcilers.testing.memory import Memory

MAX_PASSES = 10
_CHANGES = ("create", "update", "delete")


class Trial(Generic[P]):
    """One resource's life. The keywords after `secrets` are the fields of `Managed`.

    References are not resolved, and a new resource gets no time to appear.
    """

    def __init__(
        self,
        declared: Declared[P],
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
        self._external, self._cluster = declared.external, cluster
        self._access = _Given(ResolvedConfig(credentials or {}, config))
        loop = declared.bare_loop(kind, cast(Configs, self._access))
        self._loop = replace(loop, creation_grace=0)
        self._memory = Memory(secrets or {})
        client = cast(Client, self._memory)
        events = Recorder(client, "trial")
        self._run = ReconcileContext(Key(namespace, name), client, events, lambda: math.inf)

        uid = uid or str(uuid.uuid4())
        secret = Key(namespace or "default", uid)
        self._memory.create(kind, {"metadata": self._run.key._asdict()})
        self._patch(object or {})
        self._patch(
            {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                "metadata": {**self._run.key._asdict(), "uid": uid},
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
        """As the provider would next be given it."""
        key = connections.key_of(self._object)
        return replace(
            self._loop.view(ReconciledObject(self._run, self._loop.kind, self._object)),
            config=self._access.given.config,
            credentials=self._access.given.credentials,
            connection=connections.decode(self._memory.find(SECRET, key)) if key else None,
            _cluster=self._cluster,
        )

    def annotate(self, annotations: Mapping[str, str | None]) -> None:
        """Sets annotations, as a user would. None removes one."""
        self._patch({"metadata": {"annotations": dict(annotations)}})

    def reconcile(self, parameters: P | None = None) -> Observation:
        """Runs passes until one finds nothing to do, and returns what that one observed."""
        if parameters is not None:
            changes = difference(self._object["spec"]["forProvider"], schema.dump(parameters))
            self._patch({"spec": {"forProvider": changes}})
        seen = self._settle()
        assert seen, "the resource is paused or deleted, so observe was not called"
        return seen

    def delete(self) -> None:
        """Runs passes until the external resource is gone, or the policies have kept it."""
        # The finalizer of an earlier life, so that a trial can begin with a deletion.
        self._patch(
            {"metadata": {"deletionTimestamp": meta.timestamp(), "finalizers": [FINALIZER]}}
        )
        self._settle()

    @property
    def _object(self) -> Object:
        obj = self._memory.find(self._loop.kind, self._run.key)
        assert obj
        return obj

    def _patch(self, patch: Object) -> None:
        self._memory.patch(self._loop.kind, self._run.key, patch)

    def _settle(self) -> Observation | None:
        for _ in range(MAX_PASSES):
            done = self._pass()
            if not done.changes:
                return done.seen
        wanted = done.changes[-1]
        raise AssertionError(f"{wanted} is still wanted after {MAX_PASSES} passes: {done.seen}")

    def _pass(self) -> "_Notes":
        notes = _Notes()
        # Otherwise a pass that ends by letting go would leave the failure of the one before.
        status = self._object["status"]
        conditions.remove(status, conditions.SYNCED)
        self._patch({"status": status})
        loop = replace(self._loop, external=lambda: _Spy(self._external(), notes, self._cluster))
        loop.reconcile(self._run)
        self.calls += notes.changes
        synced = conditions.find(self._object, conditions.SYNCED)
        if synced.get("status") == "False":
            raise notes.error or AssertionError(synced["message"])
        if notes.disconnect_error:
            raise notes.disconnect_error
        return notes


@dataclass(frozen=True)
class _Given:
    """Stands in for a ProviderConfig."""

    given: ResolvedConfig

    def open(self, resource: ReconciledObject) -> ResolvedConfig:
        return self.given

    def release(self, client: Client, resource: Object) -> None:
        pass


@dataclass
class _Notes:
    """What the provider did in one pass."""

    changes: list[str] = field(default_factory=list)
    seen: Observation | None = None
    error: Exception | None = None
    disconnect_error: Exception | None = None


class _Spy:
    """Passes each call on to the provider, and notes what the loop would turn into conditions."""

    def __init__(self, external: External[Any], notes: _Notes, cluster: Client | None) -> None:
        check_provider(type(external))
        self._external = external
        self._notes = notes
        self._cluster = cluster

    def observe(self, resource: Managed[Any]) -> Observation:
        self._notes.seen = seen = cast(Observation, self._call("observe", resource))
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
            self._notes.changes.append(name)
        given = [replace(it, _cluster=self._cluster) for it in resource]
        try:
            return getattr(self._external, name)(*given)
        except Exception as error:
            if name == "disconnect":
                self._notes.disconnect_error = error
            else:
                self._notes.error = error
            raise
