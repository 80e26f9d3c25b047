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
    """Observe finds whatever an interrupted create left, so a crash needs no person to look."""
    holds_data: bool | Callable[[P], bool] = False
    """A new, empty external resource is no replacement for a lost one. So once it has been Ready,
    it is created again only if a person confirms that. A function decides by the parameters."""
    creation_grace: float = 30
    """For this many seconds after a create, a resource that is not found is waited for."""
    poll: float = 60
    timeout: float = 60
    """For all of one pass's calls to the provider together."""
    rules: Sequence[Rule] = ()
    """What the provider itself asks of `Managed.cluster`."""
    watches: Sequence[Query] = ()
    depends_on: Callable[[Object], Iterable[Dependency]] = lambda obj: ()
    """Objects, of kinds in `watches`, whose every change wakes the resource that names them."""
    columns: Sequence[Column] = ()
    """More for `kubectl get` to print."""

    @abstractmethod
    def kinds(self) -> Sequence[Kind]:
        """One for each scope that it is served in."""

    @abstractmethod
    def crds(self) -> list[Object]: ...

    def __post_init__(self) -> None:
        name = self.kinds()[0].kind
        if self.assigns_external_name and self.safe_to_recreate:
            raise ValueError(f"{name}: a name that create assigns cannot be found again")
        if isinstance(self.external, type):
            session.check_provider(self.external)
        self.crds()  # a type that no CRD can hold fails here, at import

    def _links(self, kind: Kind) -> list[BoundReference]:
        known = {parameter.name: parameter for parameter in fields.of(self.parameters)}
        links = []
        for name, declared in self.references.items():
            parameter = known.get(name)
            if parameter is None or parameter.info.default is not None:
                raise ValueError(f"{kind.kind}: {name} must be a parameter that defaults to None")
            reference = declared if isinstance(declared, Reference) else Reference(declared)
            value = parameter.path[-1]
            link = BoundReference(
                within=parameter.path[:-1],
                field=value,
                ref=reference.ref or value + ("Refs" if parameter.many else "Ref"),
                selector=reference.selector or f"{value}Selector",
                many=parameter.many,
                to=_target(kind, name, reference.to),
                extract=reference.extract,
            )
            links.append(link)
        return links

    def _observed_schema(self) -> Object:
        if self.at_provider:
            return schema.of(self.at_provider)
        return {"type": "object", **schema.ANYTHING}

    def _add_references(self, kind: Kind, spec: Object) -> list[StatedReference]:
        """Adds their fields to the schema of a spec, and says where."""
        stated = []
        for link in self._links(kind):
            for section in SECTIONS:
                if section in spec["properties"] and link.add_to(spec["properties"][section]):
                    path = ".".join(("spec", section, *link.within, link.ref))
                    stated.append(
                        StatedReference(
                            path, link.to.group, link.to.kind, link.field, link.selector
                        )
                    )
        return stated

    def _loop(
        self, kind: Kind, configs: Configs, peers: Sequence[Declaration]
    ) -> ManagedReconciler:
        served = {(k.group, k.kind): k for k in self._served(peers)}
        links = []
        for link, declared in zip(self._links(kind), self.references.values(), strict=True):
            to = declared.to if isinstance(declared, Reference) else declared
            if isinstance(to, str) and (kind.group, to) not in served:
                raise PluginError(f"{kind.kind} refers to {to}, which {kind.group} does not have")
            links.append(replace(link, to=served.get((link.to.group, link.to.kind), link.to)))
        return replace(self.bare_loop(kind, configs), references=links)

    def bare_loop(self, kind: Kind, configs: Configs) -> ManagedReconciler:
        """The loop for one of its kinds, without references, which need the other declarations."""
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

    def _served(self, peers: Iterable[object]) -> list[Kind]:
        return [k for peer in (self, *peers) if isinstance(peer, Declared) for k in peer.kinds()]

    def _controller(self, loop: ManagedReconciler, peers: Sequence[Declaration]) -> Controller:
        kind, configs = loop.kind, loop.configs
        targets = list(dict.fromkeys(link.to for link in loop.references))
        secret_paths = [
            *((s, *path) for s in SECTIONS for path in credentials.secret_paths(self.parameters)),
            *credentials.secret_paths(loop.spec or Model),
        ]

        def dependencies(obj: Object) -> Iterator[Dependency]:
            yield Dependency(*configs.named_by(obj))
            if secret := secrets.key_of(obj):
                yield Dependency(SECRET, secret, only_deletion=True)
            for key in credentials.named_secrets(secret_paths, obj["spec"], Key.of(obj).namespace):
                yield Dependency(SECRET, key)
            for link in loop.references:
                yield from link.dependencies(obj)
            yield from self.depends_on(obj)

        return Controller(
            kind.name,
            Query(kind),
            loop.reconcile,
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
                *(Query(k, metadata_only=True) for k in targets if k in self._served(peers)),
                Query(SECRET, metadata_only=True) if secret_paths else secrets.WRITTEN_BY_US,
                *self.watches,
            ],
            depends_on=dependencies,
            significant=dict.fromkeys(configs.kinds, _usability),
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


def _usability(config: Object) -> Hashable:
    """Its count of users is left out, or each new resource would wake all the others."""
    ready = conditions.is_true(config, conditions.READY)
    return config["metadata"]["uid"], config["metadata"]["generation"], ready
