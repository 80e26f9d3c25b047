"""Declaring a provider's API groups, and the reconciler of its ProviderConfigs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reconcilers.kube.client import Query
from reconcilers.kube.errors import NotFoundError
from reconcilers.managed import credentials, reconciler
from reconcilers.managed.config_lookup import ProviderConfigs, Sharing, allows_namespace
from reconcilers.managed.credentials import CLUSTER_CONFIG, ProviderConfig, StandardConfig
from reconcilers.managed.declaration import ManagedDeclaration
from reconcilers.resource import conditions, crds, meta, schema
from reconcilers.resource.crds import Column, NameRef, ObjectRef
from reconcilers.resource.keys import SECRET, Key, Kind, Object
from reconcilers.resource.rbac import allow
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import (
    Backoff,
    Controller,
    Dependency,
    Done,
    Outcome,
    ReconcileContext,
    RequeueAfter,
    Retry,
)
from reconcilers.runtime.plugins import Declaration
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError

FINALIZER = "in-use.crossplane.io"

# Credentials can be in a file on the worker, and no watch reports a change to a file.
_POLL = RequeueAfter(60)


class _UsedConfig(NameRef):
    kind: Literal["ProviderConfig", "ClusterProviderConfig"] | None = None


class _Usage(Model):
    provider_config_ref: _UsedConfig
    """What is used."""
    resource_ref: ObjectRef
    """The managed resource that uses it."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Provider:
    """The API groups that a provider's kinds are in, and the ProviderConfigs that they share."""

    cluster: str | None = None
    """The `group/version` of the cluster-scoped kinds, as in Crossplane v1."""
    namespaced: str | None = None
    """The `group/version` of the namespaced kinds, as in Crossplane v2."""
    config: type[ProviderConfig] = StandardConfig
    """The type of a ProviderConfig's spec. Its docstring describes the kind."""
    categories: Sequence[str] = ()
    """More names under which `kubectl get` lists all of its kinds."""

    def __post_init__(self) -> None:
        if not (isinstance(self.config, type) and issubclass(self.config, ProviderConfig)):
            raise TypeError("a Provider's config must be a subclass of ProviderConfig")
        if not self.scopes:
            raise ValueError("a Provider needs an API version: give cluster, namespaced or both")
        if len({scope.usage.group for scope in self.scopes}) < len(self.scopes):
            raise ValueError("each scope needs an API group of its own, such as example.m.acme.io")
        self.crds()  # a type that no CRD can hold fails here, at import

    @cached_property
    def scopes(self) -> list[ProviderConfigs]:
        scopes = []
        for api_version, namespaced in ((self.cluster, False), (self.namespaced, True)):
            if api_version:
                kinds = [crds.kind_of(api_version, "ProviderConfig", namespaced=namespaced)]
                if namespaced:
                    kinds += [crds.kind_of(api_version, CLUSTER_CONFIG, namespaced=False)]
                usage = crds.kind_of(api_version, "ProviderConfigUsage", namespaced=namespaced)
                scopes.append(ProviderConfigs(kinds, usage, self.config))
        return scopes

    def crds(self) -> list[Object]:
        return [
            *(self._config_crd(kind) for scope in self.scopes for kind in scope.kinds),
            *(self._usage_crd(scope.usage) for scope in self.scopes),
        ]

    def controllers(self, peers: Sequence[Declaration]) -> list[Controller]:
        managed = [k for p in peers if isinstance(p, ManagedDeclaration) for k in p.kinds()]
        controllers = []
        for scope in self.scopes:
            users = list(dict.fromkeys(k for k in managed if k.group == scope.usage.group))
            controllers += [_ConfigReconciler(k, scope, users).controller() for k in scope.kinds]
        return controllers

    def _config_crd(self, kind: Kind) -> Object:
        spec = credentials.scoped_schema(self.config, namespaced=kind.namespaced)
        if kind.kind == CLUSTER_CONFIG:
            shared = schema.of(Sharing)["properties"]
            if taken := shared.keys() & spec["properties"].keys():
                raise ValueError(f"every {CLUSTER_CONFIG} already has spec.{min(taken)}")
            spec["properties"] |= shared
        users = {"type": "integer", "description": "How many managed resources use it."}
        return crds.build(
            kind,
            description=spec.get("description", "How to reach an external system."),
            properties={"spec": spec, "status": crds.status(bindable=False, users=users)},
            required=["spec"] if spec.get("required") else [],
            categories=["provider", *self.categories],
            columns=[crds.READY_COLUMN, Column("USERS", ".status.users", "integer")],
        )

    def _usage_crd(self, kind: Kind) -> Object:
        usage = schema.of(_Usage)
        return crds.build(
            kind,
            description="Keeps a ProviderConfig from being deleted while a resource needs it.",
            properties=usage["properties"],
            required=usage["required"],
            categories=["provider", *self.categories],
            columns=[
                Column("CONFIG-NAME", ".providerConfigRef.name"),
                Column("RESOURCE-KIND", ".resourceRef.kind"),
                Column("RESOURCE-NAME", ".resourceRef.name"),
            ],
        )


@dataclass(frozen=True)
class _ConfigReconciler:
    kind: Kind
    configs: ProviderConfigs
    user_kinds: Sequence[Kind]
    """The managed kinds that can name this kind of config."""

    def controller(self) -> Controller:
        usage = self.configs.usage
        return Controller(
            self.kind.name,
            Query(self.kind),
            self._reconcile,
            owns=[self.kind, usage],
            rules=[
                allow(self.kind, "get", "patch"),
                allow(self.kind, "update", subresource="status"),
                allow(usage, "list", "delete"),
                allow(SECRET, "get"),
                *(allow(kind, "list") for kind in self.user_kinds),
            ],
            watches=[Query(usage), Query(SECRET, metadata_only=True)],
            depends_on=self._dependencies,
            owners=self._used_by,
            # Each reconcile lists every usage, so one per new resource would be quadratic.
            gather=3,
            backoff=Backoff(first=1, cap=60),
        )

    def _dependencies(self, config: Object) -> Iterator[Dependency]:
        paths = credentials.secret_paths(self.configs.model)
        for key in credentials.named_secrets(paths, config.get("spec"), Key.of(config).namespace):
            yield Dependency(SECRET, key)

    def _used_by(self, watched: Object) -> Iterator[Key]:
        if "providerConfigRef" in watched:
            kind, key = self.configs.named_by(watched)
            if kind == self.kind:
                yield key

    def _reconcile(self, run: ReconcileContext) -> Outcome:
        obj = run.client.find(self.kind, run.key)
        if obj is None:
            return Done()
        config = ReconciledObject(run, self.kind, obj)
        return config.reconcile(lambda: self._reconcile_config(config))

    def _reconcile_config(self, config: ReconciledObject) -> Outcome:
        outcome: Outcome = _POLL
        with config.step("UsageAccounting", "cannot count its users"):
            users = self._count_usages(config.context)
            if meta.is_deleting(config.obj) and not users:
                users = self._count_resources(config)
                outcome = Retry()  # these have no usage whose deletion would start a reconcile
            config.status["users"] = users
            if not meta.is_deleting(config.obj):
                config.add_finalizer(FINALIZER)
            elif users:
                self._report_in_use(config, users)
            else:
                config.remove_finalizer(FINALIZER)
                return Done()
        try:
            with config.step("CannotReadCredentials", "cannot get the credentials"):
                self.configs.read(config.context.client, config.obj, config.secrets)
        except StepError as error:
            config.set(conditions.UNAVAILABLE.saying(str(error)))
            raise
        config.set(conditions.AVAILABLE)
        return outcome

    def _count_usages(self, run: ReconcileContext) -> int:
        users = 0
        for usage in self.configs.usages(run.client, self.kind, run.key):
            if meta.controller_of(usage):
                users += 1
            else:  # a restore dropped the owner; a resource that exists saves a new usage
                run.client.delete(self.configs.usage, Key.of(usage), read=usage)
        return users

    def _count_resources(self, config: ReconciledObject) -> int:
        """Counts the managed resources that name the config, and have yet to be finalized.

        The deletion of a namespace, or one in the foreground, takes a usage before its resource.
        Without its config, that resource could never delete its external resource. A resource
        that the config refuses does not count, or any namespace could block the config's deletion.
        """
        run = config.context
        resources: list[Object] = []
        for kind in self.user_kinds:
            with suppress(NotFoundError):  # the kind is not installed
                resources += run.client.items(Query(kind, run.key.namespace))
        return sum(
            reconciler.FINALIZER in meta.finalizers(resource)
            and self.configs.named_by(resource) == (self.kind, run.key)
            and allows_namespace(config.obj, Key.of(resource).namespace)
            for resource in resources
        )

    def _report_in_use(self, config: ReconciledObject, users: int) -> None:
        why = f"Deletion waits for the managed resources that still use it: {users}"
        if conditions.find(config.obj, conditions.IN_USE.type).get("message") != why:
            config.warning("UsageAccounting", why)
        config.set(conditions.IN_USE.saying(why))
