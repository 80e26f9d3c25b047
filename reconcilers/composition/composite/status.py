"""Writes a rendering's results to the composite itself: fields, conditions and events."""

from collections.abc import Iterator, Sequence

from reconcilers.composition.claim import sync
from reconcilers.composition.composite import field_ownership
from reconcilers.composition.composite.applier import REASON
from reconcilers.composition.rendering.messages import SYSTEM_CONDITIONS, CustomCondition, Report
from reconcilers.composition.xrd import pruning
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube import managed_fields
from reconcilers.resource import meta
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.reconciled_object import ReconciledObject

MANAGER = "apiextensions.crossplane.io/composite"


def patch_back(definition: Definition, composite: ReconciledObject, desired: Object) -> None:
    """Writes what Resources-mode patches set in the composite's spec, labels and annotations."""
    claimed = managed_fields.own_fields(composite.obj, sync.MANAGER)
    # A patch may override the external name, although the claim set it.
    (dig(claimed, "metadata", "annotations") or {}).pop(meta.EXTERNAL_NAME, None)
    metadata = {f: v for f in ("labels", "annotations") if (v := dig(desired, "metadata", f))}
    spec = pruning.pruned(_schema(definition, "spec"), desired.get("spec") or {})
    held = claimed or field_ownership.set_by_parent(composite.obj)
    wanted = {"metadata": metadata, "spec": spec}
    if patch := field_ownership.merge_patch(composite.obj, wanted, sparing=held):
        composite.patch(**patch)


def apply_status(
    definition: Definition, composite: ReconciledObject, desired: Object, *, lenient: bool
) -> None:
    """Applies the rendered status. Fields that only an earlier rendering set are removed."""
    status = sync.authors_part(desired.get("status"))
    status = pruning.pruned(_schema(definition, "status"), status, keep_unknown=not lenient)
    if status == managed_fields.own_status(composite.obj, MANAGER):
        return
    kind, kept = composite.kind, ("name", "namespace", "resourceVersion")
    body = {
        "apiVersion": kind.api_version,
        "kind": kind.kind,
        "metadata": {k: v for k, v in composite.obj["metadata"].items() if k in kept},
    } | ({"status": status} if status else {})
    composite.obj = composite.context.client.apply(
        kind, body, manager=MANAGER, subresource="status"
    )
    composite.status = sync.with_authors_part(composite.status, composite.obj)


def set_conditions(
    definition: Definition,
    composite: ReconciledObject,
    custom: Sequence[CustomCondition],
    *,
    fatal: bool,
) -> None:
    """Sets the functions' conditions. After a fatal error, those not set again become Unknown."""
    custom = [condition for condition in custom if condition.type not in SYSTEM_CONDITIONS]
    if fatal:
        why = "The pipeline failed before it could tell"
        earlier = {condition.type for condition in custom_conditions(composite.status)}
        for type in earlier - {condition.type for condition in custom}:
            put(composite, CustomCondition(type, "Unknown", "FatalError", why))
    for condition in {condition.type: condition for condition in custom}.values():
        put(composite, condition)
        if condition.to_claim and definition.is_legacy:
            shared = composite.status.setdefault("claimConditionTypes", [])
            if condition.type not in shared:
                shared.append(condition.type)


def custom_conditions(status: Object | None) -> Iterator[CustomCondition]:
    for entry in dig(status, "conditions") or []:
        if entry["type"] not in SYSTEM_CONDITIONS:
            reason, message = entry.get("reason", ""), entry.get("message", "")
            yield CustomCondition(entry["type"], entry["status"], reason, message)


def put(target: ReconciledObject, custom: CustomCondition) -> None:
    status = {"True": True, "False": False}.get(custom.status)
    target.set(Condition(custom.type, status, custom.reason, target.blanked(custom.message)))


def emit(definition: Definition, composite: ReconciledObject, reports: Sequence[Report]) -> None:
    """Emits reports as events. Every reconcile repeats them, so a repeat is not counted."""
    claim = _claim_of(definition, composite) if any(r.to_claim for r in reports) else None
    for report in reports:
        if report.severity == "fatal":  # the reconcile's own error reports it
            continue
        type, note = report.severity.title(), composite.blanked(report.message)
        for about in [composite.obj, *([claim] if claim and report.to_claim else [])]:
            composite.context.events.emit(about, type, report.reason or REASON, note, again=False)


def _claim_of(definition: Definition, composite: ReconciledObject) -> Object | None:
    reference = composite.spec.get("claimRef")
    if not (definition.claim and reference):
        return None
    key = Key(reference["namespace"], reference["name"])
    claim = composite.context.client.find(definition.claim, key)
    return (
        claim if dig(claim, "spec", "resourceRef", "name") == composite.context.key.name else None
    )


def _schema(definition: Definition, part: str) -> Object:
    return dig(definition.version, "schema", "openAPIV3Schema", "properties", part) or {}
