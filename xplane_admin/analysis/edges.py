"""What an object refers to. Each rule reads one sort of reference."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from reconcilers.resource.keys import Object, group_of
from xplane_admin.analysis import fields
from xplane_admin.analysis.kinds import KindInfo
from xplane_admin.analysis.terms import EdgeType, Generation, Role

# Longer than any real name, and short enough for an index.
_MAX_NAME = 320


class Target(NamedTuple):
    group: str
    kind: str
    namespace: str
    name: str
    uid: str = ""

    def __str__(self) -> str:
        place = f"{self.namespace}/" if self.namespace else ""
        return f"{self.kind} {place}{self.name}"


class Reference(NamedTuple):
    type: EdgeType
    target: Target


def references(obj: Object, info: KindInfo) -> list[Reference]:
    found = (
        Reference(type, Target(*(part[:_MAX_NAME] for part in target)))
        for type, roles, rule in _RULES
        if info.role in roles
        for target in rule(obj, info)
        if target.kind and target.name
    )
    return list({(ref.type, ref.target[:4]): ref for ref in found}.values())


def claim_of(obj: Object, info: KindInfo) -> Target | None:
    """The claim that a managed or composite resource says it is bound to."""
    ref = fields.mapping(obj, "spec.claimRef") or fields.mapping(obj, "spec.requirementRef")
    # On the other kinds, a field of this name means whatever its author likes.
    claimable = (info.role is Role.MANAGED and info.classic) or (
        info.role is Role.COMPOSITE and info.generation is Generation.V1
    )
    target = _typed(ref, fields.text(ref, "namespace"))
    return target if claimable and target.name else None


def _typed(ref: Object, namespace: str) -> Target:
    group = group_of(fields.text(ref, "apiVersion"))
    kind, name, uid = (fields.text(ref, field) for field in ("kind", "name", "uid"))
    return Target(group, kind, namespace, name, uid)


def _namespace(obj: Object) -> str:
    return fields.text(obj, "metadata.namespace")


def _stated_namespace(ref: Object, obj: Object, info: KindInfo) -> str:
    """Later generations ignore a namespace on a reference to a class or a bound resource."""
    if info.generation is not Generation.EARLY:
        return ""
    return fields.text(ref, "namespace") or _namespace(obj)


def _bound(obj: Object, info: KindInfo) -> Iterator[Target]:
    ref = fields.mapping(obj, "spec.resourceRef")
    yield _typed(ref, _stated_namespace(ref, obj, info))


def _composed(obj: Object, info: KindInfo) -> Iterator[Target]:
    modern = info.generation is Generation.V2
    for ref in fields.mappings(obj, f"spec.{'crossplane.' if modern else ''}resourceRefs"):
        yield _typed(ref, _namespace(obj) or fields.text(ref, "namespace"))


def _class(obj: Object, info: KindInfo) -> Iterator[Target]:
    if not info.classic:
        return
    ref = fields.mapping(obj, "classRef" if info.role is Role.CLASS else "spec.classRef")
    target = _typed(ref, _stated_namespace(ref, obj, info))
    if not target.kind and info.role is Role.CLAIM and info.generation is Generation.EARLY:
        # The name alone means the portable class that goes with the claim's kind.
        target = target._replace(group=info.kind.group, kind=f"{info.kind.kind}Class")
    yield target


def _provider_config(obj: Object, info: KindInfo) -> Iterator[Target]:
    spec = fields.mapping(obj, "specTemplate" if info.role is Role.CLASS else "spec")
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
        namespace = fields.text(ref, "namespace") or _namespace(obj)
        yield Target(served.group, kind, namespace if served.namespaced else "", name)
    else:
        yield Target(info.kind.group.partition(".")[2], kind, "", name)


def _credentials(obj: Object, info: KindInfo) -> Iterator[Target]:
    """Providers differ in where they put these, but agree on how the field's name ends."""
    for ref in _secret_refs(obj.get("spec")):
        namespace = fields.text(ref, "namespace") or _namespace(obj)
        if namespace:
            yield Target("", "Secret", namespace, fields.text(ref, "name"))


def _secret_refs(value: object) -> Iterator[Object]:
    if isinstance(value, list):
        for item in value:
            yield from _secret_refs(item)
    # With another source, such as the pod's identity, a reference beside it is not used.
    elif isinstance(value, dict) and fields.text(value, "source") in _UNUSED_BESIDE:
        return
    elif isinstance(value, dict):
        for name, item in value.items():
            if name.lower().endswith("secretref") and isinstance(item, dict):
                yield item
            else:
                yield from _secret_refs(item)


def _connection_secret(obj: Object, info: KindInfo) -> Iterator[Target]:
    ref = fields.mapping(obj, "spec.writeConnectionSecretToRef")
    if namespace := _namespace(obj) or fields.text(ref, "namespace"):
        yield Target("", "Secret", namespace, fields.text(ref, "name"))


_UNUSED_BESIDE = ("None", "InjectedIdentity", "Environment", "Filesystem", "IRSA", "PodIdentity")

_RULES: list[tuple[EdgeType, tuple[Role, ...], Callable[[Object, KindInfo], Iterator[Target]]]] = [
    (EdgeType.BINDS, (Role.CLAIM,), _bound),
    (EdgeType.COMPOSES, (Role.COMPOSITE,), _composed),
    (EdgeType.CLASS, (Role.CLAIM, Role.MANAGED, Role.CLASS), _class),
    (EdgeType.PROVIDER_CONFIG, (Role.MANAGED, Role.CLASS), _provider_config),
    (EdgeType.CREDENTIALS, (Role.PROVIDER_CONFIG,), _credentials),
    (EdgeType.CONNECTION_SECRET, (Role.CLAIM, Role.COMPOSITE, Role.MANAGED), _connection_secret),
]
