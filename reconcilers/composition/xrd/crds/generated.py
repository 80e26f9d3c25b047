"""The CRDs that an XRD generates: its author's schema, plus Crossplane's own fields."""

import copy
from collections.abc import Sequence
from datetime import datetime

from reconcilers.composition.xrd.crds.fields import DeletePolicy, TypeRef, UpdatePolicy
from reconcilers.composition.xrd.definition import Definition, DefinitionError
from reconcilers.resource import crds, meta, schema
from reconcilers.resource.crds import Column, Name, NameRef, NamespacedRef
from reconcilers.resource.keys import CRD, Kind, Object
from reconcilers.resource.schema import Model

MAX_NAME = 63
"""The name of a composite or claim becomes the value of a label."""

# Crossplane ignores anything else that is said of `spec` or `status` itself, and XRDs rely on that.
_CARRIED = (
    "description",
    "required",
    "oneOf",
    "x-kubernetes-validations",
    "x-kubernetes-preserve-unknown-fields",
)
_CARRIED_AT_THE_ROOT = ("description", "x-kubernetes-validations")
_LIST_TYPE = "x-kubernetes-list-type"


class _Selector(Model):
    match_labels: dict[str, str]


class _Selection(Model):
    composition_ref: NameRef | None = None
    """The Composition to use. Once one is chosen, it is recorded here."""
    composition_selector: _Selector | None = None
    """Chooses a Composition by its labels, if none is named."""
    composition_revision_ref: NameRef | None = None
    """The revision in use. Set it yourself only under the Manual policy."""
    composition_revision_selector: _Selector | None = None
    """Limits the revisions that the Automatic policy moves to."""
    composition_update_policy: UpdatePolicy | None = None
    """Whether to follow changes to the Composition."""


class _ComposedRef(Model):
    api_version: str
    kind: str
    name: str | None = None
    namespace: str | None = None


class _Composite(_Selection):
    resource_refs: list[_ComposedRef] | None = None
    """What it is composed of. The controller writes this."""


class _ClaimRef(TypeRef, NamespacedRef):
    pass


class _LegacyComposite(_Composite):
    claim_ref: _ClaimRef | None = None
    """The claim that it is bound to. The controller writes this."""
    write_connection_secret_to_ref: NamespacedRef | None = None
    """The Secret to write its connection details to."""


class _CompositeRef(TypeRef):
    name: Name


class _Claim(_Selection):
    resource_ref: _CompositeRef | None = None
    """The composite that it is bound to."""
    composite_delete_policy: DeletePolicy | None = None
    """With Foreground, a deleted claim stays until all that it composed is gone."""
    write_connection_secret_to_ref: NameRef | None = None
    """The Secret, in this namespace, to write its connection details to."""


class _Published(Model):
    last_published_time: datetime | None = None


class _LegacyStatus(Model):
    connection_details: _Published | None = None
    claim_condition_types: list[str] | None = None
    """The conditions that the claim shows as well."""


def composite_crd(definition: Definition) -> Object:
    """The XR's CRD. Raises `DefinitionError` for plain mistakes; the API server checks the rest."""
    kind, name = definition.composite, definition.xrd["metadata"]["name"]
    if name != kind.name:
        raise DefinitionError(f"it must be named {kind.name}, after its plural and group")
    machinery = schema.of(_LegacyComposite if definition.is_legacy else _Composite)["properties"]
    policy = definition.spec.get("defaultCompositionUpdatePolicy") or "Automatic"
    machinery["compositionUpdatePolicy"]["default"] = policy
    machinery["resourceRefs"][_LIST_TYPE] = "atomic"
    if kind.namespaced:  # so that nobody can point it at another namespace
        del machinery["resourceRefs"]["items"]["properties"]["namespace"]
    if not definition.is_legacy:
        about = "How it is composed."
        machinery = {
            "crossplane": {"type": "object", "description": about, "properties": machinery}
        }
    path = ".spec" if definition.is_legacy else ".spec.crossplane"
    composition = Column("COMPOSITION", f"{path}.compositionRef.name")
    revision = Column("COMPOSITIONREVISION", f"{path}.compositionRevisionRef.name")
    columns = [crds.printer_column(composition), crds.printer_column(revision) | {"priority": 1}]
    return _crd(definition, kind, _names(definition.spec["names"], "composite"), machinery, columns)


def claim_crd(definition: Definition) -> Object:
    if not (kind := definition.claim):
        raise DefinitionError("it has no claimNames")
    names = _names(definition.spec["claimNames"], "claim")
    taken = _names(definition.spec["names"], "composite")
    for field in ("kind", "plural", "singular", "listKind"):
        if names[field] == taken[field]:
            raise DefinitionError(f"claimNames.{field} must differ from names.{field}")
    machinery = schema.of(_Claim)["properties"]
    policy = definition.spec.get("defaultCompositeDeletePolicy") or "Background"
    machinery["compositeDeletePolicy"]["default"] = policy
    column = Column("CONNECTION-SECRET", ".spec.writeConnectionSecretToRef.name")
    return _crd(definition, kind, names, machinery, [crds.printer_column(column)])


def _names(given: Object, category: str) -> Object:
    usual = {"singular": given["kind"].lower(), "listKind": f"{given['kind']}List"}
    categories = list(dict.fromkeys([*(given.get("categories") or []), category]))
    return usual | {k: v for k, v in given.items() if v} | {"categories": categories}


def _crd(
    definition: Definition, kind: Kind, names: Object, machinery: Object, own_columns: list[Object]
) -> Object:
    if not definition.version.get("served"):
        raise DefinitionError(f"the referenceable version, {kind.version}, must be served")
    legacy = schema.of(_LegacyStatus)["properties"] if definition.is_legacy else {}
    status = crds.status(bindable=False, **legacy)["properties"]
    if definition.is_legacy:
        status["claimConditionTypes"][_LIST_TYPE] = "set"
    first = map(crds.printer_column, (crds.SYNCED_COLUMN, crds.READY_COLUMN))
    columns = [*first, *own_columns, crds.printer_column(crds.AGE_COLUMN)]
    extra = definition.spec.get("metadata") or {}
    labels = meta.labels(definition.xrd) | (extra.get("labels") or {})
    crd = {
        "apiVersion": CRD.api_version,
        "kind": CRD.kind,
        "metadata": {
            "name": kind.name,
            "labels": labels | {meta.MANAGED_BY: meta.MANAGER},
            "annotations": extra.get("annotations") or {},
        },
        "spec": {
            "group": kind.group,
            "scope": "Namespaced" if kind.namespaced else "Cluster",
            "names": names,
            "conversion": definition.spec.get("conversion") or {"strategy": "None"},
            "versions": [
                _version(each, machinery, status, columns) for each in definition.spec["versions"]
            ],
        },
    }
    return copy.deepcopy(crd)


def _version(given: Object, spec: Object, status: Object, columns: Sequence[Object]) -> Object:
    try:
        root = _schema(_part(given, "schema", "openAPIV3Schema"), spec, status)
    except DefinitionError as error:
        raise DefinitionError(f"version {given['name']}: {error}") from None
    return {
        "name": given["name"],
        "served": given["served"],
        "storage": given["referenceable"],
        **{k: given[k] for k in ("deprecated", "deprecationWarning") if given.get(k)},
        "schema": {"openAPIV3Schema": root},
        "subresources": {"status": {}, **(given.get("subresources") or {})},
        "additionalPrinterColumns": [*(given.get("additionalPrinterColumns") or []), *columns],
    }


def _schema(authored: Object, spec: Object, status: Object) -> Object:
    limit = _part(authored, "properties", "metadata", "properties", "name").get("maxLength")
    limit = min(limit, MAX_NAME) if isinstance(limit, int) else MAX_NAME
    name = {"type": "string", "maxLength": limit}
    return {
        "type": "object",
        **{k: authored[k] for k in _CARRIED_AT_THE_ROOT if authored.get(k)},
        "required": ["spec"],
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object", "properties": {"name": name}},
            "spec": _overlaid(authored, "spec", spec),
            "status": _overlaid(authored, "status", status),
        },
    }


def _overlaid(authored: Object, name: str, machinery: Object) -> Object:
    part = _part(authored, "properties", name)
    return {
        "type": "object",
        **{k: part[k] for k in _CARRIED if part.get(k)},
        "properties": _part(authored, "properties", name, "properties") | machinery,
    }


def _part(node: Object, *path: str) -> Object:
    """The object at `path` in the author's schema, which nothing has validated yet."""
    for depth, name in enumerate(path, 1):
        node = node.get(name) or {}
        if not isinstance(node, dict):
            raise DefinitionError(f"{'.'.join(path[:depth])} of its schema must be an object")
    return node
