"""What classic and modern managed kinds have in common: their settings, and their controller."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic

from reconcilers.kube.client import Query
from reconcilers.managed import credentials, fields, secrets, session
from reconcilers.managed.config_lookup import Configs, allow
from reconcilers.managed.provider import External, P
from reconcilers.managed.reconciler import ManagedReconciler
from reconcilers.managed.references import SECTIONS, BoundReference, Reference, ReferenceTarget
from reconcilers.resource import conditions, crds, meta, schema
from reconcilers.resource.crds import Column, StatedReference
from reconcilers.resource.keys import SECRET, Key, Kind, Object
from reconcilers.resource.rbac import Rule
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Backoff, Controller, Dependency
from reconcilers.runtime.plugins import Declaration, PluginError
from reconcilers.runtime.reconciled_object import is_settled
from reconcilers.telemetry import metrics

EXTERNAL_NAME_COLUMN = Column(
    "EXTERNAL-NAME", ".metadata.annotations." + meta.EXTERNAL_NAME.replace(".", r"\.")
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Declared(ABC, Generic[P]):
    """The base of `ManagedKind` and `ManagedResource`."""

    parameters: type[P]
    """The type of `spec.forProvider`. Its docstring describes the kind."""
    external: Callable[[], External[P]]
    """Usually the class that has the four operations."""
    at_provider: type[Model] | None = None
    """The type of `status.atProvider`."""
    references: Mapping[str, Reference | ReferenceTarget | str] = field(default_factory=dict)
    """Parameters that can be filled in from other resources. Dots lead into models and lists."""
    plural: str | None = None
    assigns_external_name: bool = False
    """The external system picks the identifier, and create returns it."""
    safe_to_recreate: bool = False
    """Observe can find whatever an interrupted create left, so create is safe to retry."""
    holds_data: bool | Callable[[P], bool] = False
    """Once the external resource has been Ready, create it again only if a person confirms, since
    an empty one cannot replace lost data. A function decides from the parameters."""
    creation_grace: float = 30
    """For this many seconds after a create, a resource that is not found is waited for."""
    poll: float = 60
    timeout: float = 60
    """Seconds allowed for all of one reconcile's calls to the provider together."""
    rules: Sequence[Rule] = ()
    """The RBAC rules that the provider needs for its own use of `Managed.cluster`."""
    watches: Sequence[Query] = ()
    depends_on: Callable[[Object], Iterable[Dependency]] = lambda obj: ()
    """The objects whose changes trigger a resource's reconcile. List their kinds in `watches`."""
    columns: Sequence[Column] = ()
    """Extra columns for `kubectl get`."""

    @abstractmethod
    def kinds(self) -> Sequence[Kind]:
        """The Kubernetes kinds of this declaration: cluster-scoped, namespaced or both."""

    @abstractmethod
    def crds(self) -> list[Object]: ...

    def __post_init__(self) -> None:
        name = self.kinds()[0].kind
        if self.assigns_external_name and self.safe_to_recreate:
            raise ValueError(f"{name}: a name that create assigns cannot be found again")
        if isinstance(self.external, type):
            session.check_provider(self.external)
        self.crds()  # a type that no CRD can hold fails here, at import

    def _bound_references(self, kind: Kind) -> list[BoundReference]:
        known = {parameter.name: parameter for parameter in fields.of(self.parameters)}
        bound_references = []
        for name, declared in self.references.items():
            parameter = known.get(name)
            if parameter is None or parameter.info.default is not None:
                raise ValueError(f"{kind.kind}: {name} must be a parameter that defaults to None")
            reference = declared if isinstance(declared, Reference) else Reference(declared)
            value = parameter.path[-1]
            bound = BoundReference(
                within=parameter.path[:-1],
                field=value,
                ref=reference.ref or value + ("Refs" if parameter.many else "Ref"),
                selector=reference.selector or f"{value}Selector",
                many=parameter.many,
                to=_target(kind, name, reference.to),
                extract=reference.extract,
            )
            bound_references.append(bound)
        return bound_references

    def _observed_schema(self) -> Object:
        if self.at_provider:
            return schema.of(self.at_provider)
        return {"type": "object", **schema.ANYTHING}

    def _add_references(self, kind: Kind, spec: Object) -> list[StatedReference]:
        """Adds each reference's `Ref` and `Selector` fields to the schema, and lists them."""
        stated = []
        for bound in self._bound_references(kind):
            for section in SECTIONS:
                if section in spec["properties"] and bound.add_to(spec["properties"][section]):
                    path = ".".join(("spec", section, *bound.within, bound.ref))
                    stated.append(
                        StatedReference(
                            path, bound.to.group, bound.to.kind, bound.field, bound.selector
                        )
                    )
        return stated

    def _reconciler(
        self, kind: Kind, configs: Configs, peers: Sequence[Declaration]
    ) -> ManagedReconciler:
        served = {(k.group, k.kind): k for k in self._served_kinds(peers)}
        bound_references = []
        for bound, declared in zip(
            self._bound_references(kind), self.references.values(), strict=True
        ):
            to = declared.to if isinstance(declared, Reference) else declared
            if isinstance(to, str) and (kind.group, to) not in served:
                raise PluginError(f"{kind.kind} refers to {to}, which {kind.group} does not have")
            bound_references.append(
                replace(bound, to=served.get((bound.to.group, bound.to.kind), bound.to))
            )
        return replace(self.bare_reconciler(kind, configs), references=bound_references)

    def bare_reconciler(self, kind: Kind, configs: Configs) -> ManagedReconciler:
        """The reconciler of one kind, without references: those need the other declarations."""
        return ManagedReconciler(
            kind=kind,
            configs=configs,
            parameters=self.parameters,
            at_provider=self.at_provider or Model,
            external=self.external,
            references=(),
            assigns_external_name=self.assigns_external_name,
            safe_to_recreate=self.safe_to_recreate,
            holds_data=self.holds_data,
            creation_grace=self.creation_grace,
            poll=self.poll,
            timeout=self.timeout,
        )

    def _served_kinds(self, peers: Iterable[object]) -> list[Kind]:
        return [k for peer in (self, *peers) if isinstance(peer, Declared) for k in peer.kinds()]

    def _controller(
        self, reconciler: ManagedReconciler, peers: Sequence[Declaration]
    ) -> Controller:
        kind, configs = reconciler.kind, reconciler.configs
        targets = list(dict.fromkeys(bound.to for bound in reconciler.references))
        secret_paths = [
            *((s, *path) for s in SECTIONS for path in credentials.secret_paths(self.parameters)),
            *credentials.secret_paths(reconciler.spec or Model),
        ]

        def dependencies(obj: Object) -> Iterator[Dependency]:
            yield Dependency(*configs.named_by(obj))
            if secret := secrets.key_of(obj):
                yield Dependency(SECRET, secret, only_deletion=True)
            for key in credentials.named_secrets(secret_paths, obj["spec"], Key.of(obj).namespace):
                yield Dependency(SECRET, key)
            for bound in reconciler.references:
                yield from bound.dependencies(obj)
            yield from self.depends_on(obj)

        return Controller(
            kind.name,
            Query(kind),
            reconciler.reconcile,
            owns=[kind, *configs.kinds],
            rules=[
                allow(kind, "get", "patch"),
                allow(kind, "update", subresource="status"),
                # Some clusters ask this of whoever sets blockOwnerDeletion.
                allow(kind, "update", subresource="finalizers"),
                allow(SECRET, "get", "create", "patch"),
                *configs.rules(),
                *(allow(target, "get", "list") for target in targets),
                *self.rules,
            ],
            watches=[
                *(Query(config) for config in configs.kinds),
                # A watch on a kind that is not installed would hold up the whole controller.
                *(Query(k, metadata_only=True) for k in targets if k in self._served_kinds(peers)),
                Query(SECRET, metadata_only=True) if secret_paths else secrets.WRITTEN_BY_US,
                *self.watches,
            ],
            depends_on=dependencies,
            significant=dict.fromkeys(configs.kinds, _config_fingerprint),
            gauges=metrics.MANAGED_GAUGES,
            settled=is_settled,
            poll=self.poll,
            backoff=Backoff(first=1, cap=60),
            timeout=self.timeout * 1.5,  # leaves time to record that the provider timed out
        )


def _target(kind: Kind, parameter: str, to: ReferenceTarget | str) -> Kind:
    if isinstance(to, str):
        return crds.kind_of(kind.api_version, to, namespaced=kind.namespaced)
    for target in to.kinds():
        if target.namespaced == kind.namespaced:
            return target
    scope = "namespaced" if kind.namespaced else "cluster-scoped"
    raise ValueError(
        f"{kind.kind}: {parameter} refers to {to.kinds()[0].kind}, which is not {scope}"
    )


def _config_fingerprint(config: Object) -> Hashable:
    """The parts of a config whose change triggers a reconcile of the resources that use it.

    The count of users is left out, or each new resource would trigger all the others.
    """
    ready = conditions.is_true(config, conditions.READY)
    return config["metadata"]["uid"], config["metadata"]["generation"], ready
