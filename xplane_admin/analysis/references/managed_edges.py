"""What a managed resource's parameters refer to."""

from collections.abc import Iterable, Iterator

from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import EdgeType, Role
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.kinds.reference_fields import ReferenceField
from xplane_admin.analysis.redaction import wrapped
from xplane_admin.analysis.references.targets import (
    EdgeTarget,
    ObjectReference,
    Search,
    items,
    namespace_in,
    namespace_of,
    searching,
    selecting,
    typed,
)


def references(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    for field in info.reference_fields:
        for place, parent in items(obj, field.parent):
            for reference in _of_field(obj, info, field, place, parent):
                yield reference._replace(inferred=field.inferred)
    yield from _reads(obj, info.secret_fields, EdgeType.SECRET, "Secret")
    yield from _reads(obj, info.config_map_fields, EdgeType.CONFIG_MAP, "ConfigMap")
    if info.wraps:
        yield from _of_wrapper(obj, info)


def _reads(
    obj: Object, paths: Iterable[str], type: EdgeType, kind: str
) -> Iterator[ObjectReference]:
    for path in paths:
        for place, ref in items(obj, path):
            if namespace := namespace_in(ref, obj):
                target = EdgeTarget("", kind, namespace, fields.text(ref, "name"))
                yield ObjectReference(type, target, place)


def _of_field(
    obj: Object, info: KindInfo, field: ReferenceField, place: str, parent: Object
) -> Iterator[ObjectReference]:
    def search_for(ref: Object) -> Search:
        namespace = namespace_in(ref, obj)
        return Search(field.kinds, Role.MANAGED, info.family, namespace if field.namespaced else "")

    value = parent.get(field.value)
    values = tuple(str(one) for one in (value if isinstance(value, list) else [value]) if one)
    named = [(at, ref) for at, ref in items(parent, field.ref, place) if fields.text(ref, "name")]
    for at, ref in named:
        search = search_for(ref)._replace(name=ref["name"], values=values)
        reference = searching(EdgeType.REFERENCE, at, ref["name"], search)
        yield reference._replace(search=None) if len(field.kinds) == 1 else reference

    # A provider runs a selector only for want of both a reference and a value.
    if field.selector and not named and not values:
        for at, selector in items(parent, field.selector, place):
            search = search_for(selector)._replace(many=field.ref.endswith("Refs"))
            yield selecting(at, selector, obj, search)


def _of_wrapper(obj: Object, info: KindInfo) -> Iterator[ObjectReference]:
    for path in wrapped.MANIFESTS:
        manifest = fields.mapping(obj, path)
        if fields.text(manifest, "kind"):
            # A manifest with no name takes its wrapper's.
            name = fields.text(manifest, "metadata.name") or fields.text(obj, "metadata.name")
            target = typed(manifest, namespace_of(manifest))._replace(name=name)
            yield ObjectReference(EdgeType.WRAPS, target, path)
            break
    defaults = {"apiVersion": info.kind.api_version, "kind": info.kind.kind}
    for path in ("spec.references.dependsOn", "spec.references.patchesFrom"):
        for place, ref in items(obj, path):
            target = typed(defaults | ref, namespace_in(ref, obj))
            if target[:2] == info.key and not info.kind.namespaced:
                target = target._replace(namespace="")
            yield ObjectReference(EdgeType.REFERENCE, target, place)
