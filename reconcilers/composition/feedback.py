"""What a rendering says about the composite itself: fields, conditions and events."""

from collections.abc import Iterator, Sequence
from typing import Any

from reconcilers.composition import applying, sync
from reconcilers.composition.composed import REASON
from reconcilers.composition.definition import Definition
from reconcilers.composition.messages import CustomCondition, Report
from reconcilers.pipeline import fields
from reconcilers.resource import conditions, meta
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.subject import Subject

MANAGER = "apiextensions.crossplane.io/composite"

_RESERVED = (conditions.READY, conditions.SYNCED, conditions.UP_TO_DATE, "Healthy", "Responsive")


def apply_status(definition: Definition, composite: Subject, desired: Object) -> None:
    """For a pipeline: the fields that it no longer sets are removed."""
    schema = _schema(definition, "status")
    status = applying.pruned(schema, sync.authors_part(desired.get("status")), keep_unknown=True)
    if status == fields.own_status(composite.obj, MANAGER):
        return
    kept = ("name", "namespace", "resourceVersion")
    body = {
        "apiVersion": composite.kind.api_version,
        "kind": composite.kind.kind,
        "metadata": {k: v for k, v in composite.obj["metadata"].items() if k in kept},
    } | ({"status": status} if status else {})
    client = composite.run.client
    _go_on_from(
        composite, client.apply(composite.kind, body, manager=MANAGER, subresource="status")
    )


def patch_back(definition: Definition, composite: Subject, before: Object, after: Object) -> None:
    """For native patches, which change the composite in place, and not only its status."""
    # What the claim sets it would set again, and the two would take turns for ever.
    claimed = fields.own_fields(composite.obj, sync.MANAGER)
    (dig(claimed, "metadata", "annotations") or {}).pop(meta.EXTERNAL_NAME, None)
    metadata = {f: v for f in ("labels", "annotations") if (v := dig(after, "metadata", f))}
    spec = applying.pruned(_schema(definition, "spec"), after.get("spec") or {})
    if patch := _changes(before, {"metadata": metadata, "spec": spec}, claimed):
        composite.patch(**patch)
    stored = composite.obj.get("status") or {}
    patched = applying.pruned(_schema(definition, "status"), sync.authors_part(after.get("status")))
    if stored | patched != stored:
        updated = composite.obj | {"status": stored | patched}
        _go_on_from(composite, composite.run.client.update_status(composite.kind, updated))


def set_conditions(
    definition: Definition, composite: Subject, custom: Sequence[CustomCondition], *, fatal: bool
) -> None:
    custom = [condition for condition in custom if condition.type not in _RESERVED]
    if fatal:
        why = "The pipeline failed before it could tell"
        for type in {c.type for c in custom_conditions(composite.status)} - {
            c.type for c in custom
        }:
            put(composite, CustomCondition(type, "Unknown", "FatalError", why))
    for condition in {condition.type: condition for condition in custom}.values():
        put(composite, condition)
        if condition.to_claim and definition.is_legacy:
            shared = composite.status.setdefault("claimConditionTypes", [])
            if condition.type not in shared:
                shared.append(condition.type)


def custom_conditions(status: Object | None) -> Iterator[CustomCondition]:
    for entry in dig(status, "conditions") or []:
        if entry["type"] not in _RESERVED:
            reason, message = entry.get("reason", ""), entry.get("message", "")
            yield CustomCondition(entry["type"], entry["status"], reason, message)


def put(subject: Subject, custom: CustomCondition) -> None:
    message = subject.blanked(custom.message)
    known = custom.status == "True"
    status = "Unknown" if custom.status == "Unknown" else known
    subject.set(Condition(custom.type, status, custom.reason, message))


def emit(definition: Definition, composite: Subject, reports: Sequence[Report]) -> None:
    """A function says the same on every pass, so an event that is there is not counted again."""
    claim = _claim_of(definition, composite) if any(r.to_claim for r in reports) else None
    for report in reports:
        if report.severity == "fatal":  # the pass's own error says it
            continue
        type, note = report.severity.title(), composite.blanked(report.message)
        for about in [composite.obj, *([claim] if claim and report.to_claim else [])]:
            composite.run.events.emit(about, type, report.reason or REASON, note, again=False)


def _claim_of(definition: Definition, composite: Subject) -> Object | None:
    reference = composite.spec.get("claimRef")
    if not (definition.claim and reference):
        return None
    key = Key(reference["namespace"], reference["name"])
    claim = composite.run.client.find(definition.claim, key)
    return claim if dig(claim, "spec", "resourceRef", "name") == composite.run.key.name else None


def _schema(definition: Definition, part: str) -> Object:
    return dig(definition.version, "schema", "openAPIV3Schema", "properties", part) or {}


def _changes(before: Any, after: Object, claimed: Any) -> Object:
    """A merge patch that removes nothing, and leaves what is claimed alone."""
    patch = {}
    for name, value in after.items():
        old, theirs = dig(before, name), dig(claimed, name)
        if isinstance(value, dict):
            if inner := _changes(old, value, theirs):
                patch[name] = inner
        elif value != old and theirs is None and name != fields.DIGEST:
            patch[name] = value
    return patch


def _go_on_from(composite: Subject, written: Object) -> None:
    own = {field: value for field, value in composite.status.items() if field in sync.OWN_STATUS}
    composite.obj = written
    composite.status = own | sync.authors_part(written.get("status"))
