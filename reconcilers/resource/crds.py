"""CustomResourceDefinitions, and the fields that all of Crossplane's kinds share."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, NamedTuple

import inflection
from pydantic import Field

from reconcilers.resource import meta, schema
from reconcilers.resource.keys import CRD, Kind, Object
from reconcilers.resource.phases import Phase
from reconcilers.resource.schema import Model

Name = Annotated[str, Field(min_length=1, max_length=253)]


class NameRef(Model):
    name: Name


class NamespacedRef(NameRef):
    namespace: Name


class ObjectRef(NameRef):
    api_version: Name
    kind: Name
    namespace: str | None = None
    uid: str | None = None


class _Condition(Model):
    type: str
    status: str
    reason: str
    message: str | None = None
    last_transition_time: datetime
    observed_generation: int | None = None


class _Status(Model):
    conditions: list[_Condition] | None = None
    """Ready says whether it can be used, and Synced whether the last reconcile worked."""
    binding_phase: Phase | None = None
    """Only an Unbound resource can be bound, and a Released one never again."""
    last_handled_reconcile_at: str | None = None
    """The last value of the annotation crossplane.io/reconcile-requested-at that was acted on."""


class Column(NamedTuple):
    name: str
    path: str
    type: str = "string"
    description: str = ""


AGE_COLUMN = Column("AGE", ".metadata.creationTimestamp", "date")
READY_COLUMN = Column("READY", ".status.conditions[?(@.type=='Ready')].status")
SYNCED_COLUMN = Column("SYNCED", ".status.conditions[?(@.type=='Synced')].status")
STATUS_COLUMNS = (Column("STATUS", ".status.bindingPhase"), READY_COLUMN, SYNCED_COLUMN)


class StatedReference(NamedTuple):
    """A field that refers to objects of another kind. Its dotted `path` does not mark lists."""

    path: str
    group: str
    kind: str
    value: str
    """The sibling field that the resolved reference fills."""
    selector: str


def kind_of(api_version: str, kind: str, plural: str | None = None, *, namespaced: bool) -> Kind:
    group, _, version = api_version.partition("/")
    if "." not in group or not version:
        raise ValueError(f"{kind}: {api_version!r} is not of the form example.org/v1alpha1")
    return Kind(group, version, kind, plural or inflection.pluralize(kind.lower()), namespaced)


def fields(description: str, model: type[Model], **more: Object) -> Object:
    """The schema of a model, with more properties beside its own."""
    result = schema.of(model)
    result["description"] = description
    result["properties"] |= more
    return result


def status(*, bindable: bool = True, **more: Object) -> Object:
    result = fields("What the controller last found.", _Status, **more)
    if not bindable:
        del result["properties"]["bindingPhase"]
    # Keyed by type, so that writers of different conditions do not erase each other's.
    result["properties"]["conditions"] |= {
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
    }
    return result


def printer_column(column: Column) -> Object:
    entry = {"name": column.name, "jsonPath": column.path, "type": column.type}
    return entry | ({"description": column.description} if column.description else {})


def build(
    kind: Kind,
    *,
    description: str,
    properties: Object,
    required: Sequence[str] = (),
    rules: Sequence[Object] = (),
    categories: Sequence[str] = (),
    columns: Sequence[Column] = (),
    references: Sequence[StatedReference] = (),
) -> Object:
    root: Object = {"type": "object", "description": description, "properties": properties}
    for name, values in (("required", required), ("x-kubernetes-validations", rules)):
        if values:
            root[name] = list(values)
    version = {
        "name": kind.version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": root},
        "subresources": {"status": {}} if "status" in properties else {},
        "additionalPrinterColumns": [printer_column(each) for each in (*columns, AGE_COLUMN)],
    }
    metadata: Object = {"name": kind.name, "labels": {meta.MANAGED_BY: meta.MANAGER}}
    # Set even when empty: installing merges, and would otherwise keep the old references.
    if "managed" in categories:
        stated = [reference._asdict() for reference in references]
        metadata["annotations"] = {meta.REFERENCES: json.dumps(stated)}
    return {
        "apiVersion": CRD.api_version,
        "kind": CRD.kind,
        "metadata": metadata,
        "spec": {
            "group": kind.group,
            "scope": "Namespaced" if kind.namespaced else "Cluster",
            "names": {
                "kind": kind.kind,
                "listKind": f"{kind.kind}List",
                "plural": kind.plural,
                "singular": kind.kind.lower(),
                "categories": ["crossplane", *categories],
            },
            "versions": [version],
        },
    }
