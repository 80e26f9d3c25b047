"""What an object refers to. Each rule reads one sort of reference."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import EdgeType, Generation, Inference, Role
from xplane_admin.analysis.kinds.kind_info import GroupKind, KindInfo
from xplane_admin.analysis.references import core_edges, managed_edges
from xplane_admin.analysis.references.targets import (
    EdgeTarget,
    ObjectReference,
    Search,
    items,
    namespace_in,
    namespace_of,
    searching,
    secret_in,
    selecting,
    typed,
)

# Longer than any real name, and short enough for an index.
_MAX_NAME = 320
_OTHER_SOURCES = (
    *("None", "InjectedIdentity", "Environment", "Filesystem", "IRSA", "PodIdentity"),
    *("OIDCTokenFile", "SystemAssignedManagedIdentity", "UserAssignedManagedIdentity"),
)


def references(obj: Object, info: KindInfo) -> list[ObjectReference]:
    own = (rule(obj, info) for roles, rule in _RULES if info.role in roles)
    return _distinct(chain(*own, core_edges.references(obj, info)))


def scoped(
    found: Iterable[ObjectReference], namespaced: Mapping[GroupKind, bool]
) -> list[ObjectReference]:
    """Drops the namespace from references to cluster-scoped kinds, where Kubernetes ignores it."""

    def place(target: EdgeTarget) -> EdgeTarget:
        return target if namespaced.get(target[:2], True) else target._replace(namespace="")

    def rescope(one: ObjectReference) -> ObjectReference:
        # A wrapped object may be in another cluster, whose kinds are not known.
        if one.type is EdgeType.WRAPS or not (one.target.namespace or one.search or one.source):
            return one
        search = one.search
        if search and search.kinds and not any(namespaced.get(k, True) for k in search.kinds):
            search = search._replace(namespace="")
        source = one.source and place(one.source)
        return one._replace(target=place(one.target), source=source, search=search)

    return _distinct(map(rescope, found))


def _distinct(stated: Iterable[ObjectReference]) -> list[ObjectReference]:
    """Of several fields that point at one target for one purpose, the first is kept."""
    found: dict[object, ObjectReference] = {}
    for reference in stated:
        target, search = reference.target, reference.search
        if target.name and (target.kind or search):
            # Remedies quote these names, and there a backtick marks a command.
            if search or max(map(len, target)) > _MAX_NAME or "`" in "".join(target):
                target = EdgeTarget(*(part[:_MAX_NAME].replace("`", "'") for part in target))
                search = search and search._replace(name=search.name[:_MAX_NAME])
                reference = reference._replace(target=target, search=search)
            key = reference.type, reference.source, target[:4], search and reference.field
            found.setdefault(key, reference)
    return list(found.values())


def claim_of(obj: Object, info: KindInfo) -> EdgeTarget | None:
    """The claim that a managed or composite resource says it is bound to."""
    ref = fields.mapping(obj, "spec.claimRef") or fields.mapping(obj, "spec.requirementRef")
    # On the other kinds, a field of this name means whatever its author likes.
    claimable = (info.role is Role.MANAGED and info.classic) or (
        info.role is Role.COMPOSITE and info.generation is Generation.V1
    )
    target = typed(ref, fields.text(ref, "namespace"))
    return target if claimable and target.name else None


def has_class_or_resource(obj: Object) -> bool:
    return bool(fields.text(obj, "spec.classRef.name") or fields.text(obj, "spec.resourceRef.name"))


def _stated_namespace(ref: Object, obj: Object, info: KindInfo) -> str:
    """The namespace of a class or bound resource. Only Crossplane v0.3 gives these a namespace."""
    return namespace_in(ref, obj) if info.generation is Generation.EARLY else ""


def _bound(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    ref = fields.mapping(obj, "spec.resourceRef")
    yield ObjectReference(
        EdgeType.BINDS, typed(ref, _stated_namespace(ref, obj, info)), "spec.resourceRef"
    )


def _composed(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    modern = info.generation is Generation.V2
    for path, ref in items(obj, f"spec.{'crossplane.' if modern else ''}resourceRefs"):
        target = typed(ref, namespace_of(obj) or fields.text(ref, "namespace"))
        yield ObjectReference(EdgeType.COMPOSES, target, path)


def _descendants(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    if info.generation is not Generation.OPERATOR:
        return
    for path, ref in items(obj, "status.descendants"):
        yield ObjectReference(EdgeType.COMPOSES, typed(ref, fields.text(ref, "namespace")), path)


def _class(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    if not info.classic:
        return
    path = "classRef" if info.role is Role.CLASS else "spec.classRef"
    ref = fields.mapping(obj, path)
    target = typed(ref, _stated_namespace(ref, obj, info))
    if not target.kind and info.role is Role.CLAIM and info.generation is Generation.EARLY:
        # The name alone means the portable class that goes with the claim's kind.
        target = target._replace(group=info.kind.group, kind=f"{info.kind.kind}Class")
    yield ObjectReference(EdgeType.CLASS, target, path)


def _class_candidates(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    """A search for the classes that an unscheduled claim could get. Any kind of class may match,
    because which kinds serve a claim is compiled into the providers."""
    if has_class_or_resource(obj) or info.generation is not Generation.CLASSIC:
        return
    search, path = Search(role=Role.CLASS), "spec.classSelector"
    if isinstance(selector := fields.value_at(obj, path), dict):
        found = selecting(path, selector, obj, search)
    else:
        default = {"metadata": {"annotations": {meta.DEFAULT_CLASS: "true"}}}
        found = searching(EdgeType.SELECTS, "", "default class", search._replace(contains=default))
    yield found._replace(inferred=Inference.NAME)


def _provider_config(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    top = "specTemplate" if info.role is Role.CLASS else "spec"
    spec = fields.mapping(obj, top)
    ref = fields.mapping(spec, "providerConfigRef")
    if info.classic and not ref:
        ref, kind = fields.mapping(spec, "providerRef"), "Provider"
    elif info.generation is Generation.V2:
        ref = ref or {"name": "default"}
        kind = fields.text(ref, "kind") or "ClusterProviderConfig"
    else:
        ref = ref or fields.mapping(spec, "providerRef") or {"name": "default"}
        kind = "ProviderConfig"
    name = fields.text(ref, "name")
    if served := next((known for known in info.provider_configs if known.kind == kind), None):
        namespace = namespace_in(ref, obj) if served.namespaced else ""
        target = EdgeTarget(served.group, kind, namespace, name)
    else:
        target = EdgeTarget(info.kind.group.partition(".")[2], kind, "", name)
    stated = (f"{top}.{one}" for one in ("providerConfigRef", "providerRef") if spec.get(one))
    yield ObjectReference(EdgeType.PROVIDER_CONFIG, target, next(stated, ""))


def _credentials(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    """References to a provider config's Secrets. Providers put these in different places, but
    always in a field whose name ends in `secretRef` or `secretKeyRef`, in any case."""
    for path, ref in _secret_refs("spec", fields.mapping(obj, "spec")):
        if namespace := namespace_in(ref, obj):
            yield ObjectReference(EdgeType.CREDENTIALS, secret_in(namespace, ref), path)


def _secret_refs(path: str, value: Object) -> Iterator[tuple[str, Object]]:
    # With another source, such as the pod's identity, a reference beside it is not used.
    if fields.text(value, "source") in _OTHER_SOURCES:
        return
    for name in filter(None, value):
        for place, item in items(value, name, path):
            if name.lower().endswith(("secretref", "secretkeyref")):
                yield place, item
            else:
                yield from _secret_refs(place, item)


def _connection_secret(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    for path, ref in items(obj, "spec.writeConnectionSecretToRef"):
        if namespace := namespace_of(obj) or fields.text(ref, "namespace"):
            yield ObjectReference(EdgeType.CONNECTION_SECRET, secret_in(namespace, ref), path)


_RULES: list[tuple[tuple[Role, ...], Callable[[Object, KindInfo], Iterator[ObjectReference]]]] = [
    ((Role.CLAIM,), _bound),
    ((Role.COMPOSITE,), _composed),
    ((Role.OTHER,), _descendants),
    ((Role.CLAIM, Role.MANAGED, Role.CLASS), _class),
    ((Role.CLAIM,), _class_candidates),
    ((Role.MANAGED, Role.CLASS), _provider_config),
    ((Role.PROVIDER_CONFIG,), _credentials),
    ((Role.CLAIM, Role.COMPOSITE, Role.MANAGED), _connection_secret),
    ((Role.MANAGED,), managed_edges.references),
]
