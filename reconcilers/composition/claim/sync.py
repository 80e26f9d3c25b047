"""Which fields are copied from a claim to its composite, and back. These functions do no I/O."""

import copy

from reconcilers.composition.composite import selection
from reconcilers.composition.kinds import CLAIM_NAME, CLAIM_NAMESPACE
from reconcilers.composition.usages import marks
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube import managed_fields
from reconcilers.resource import meta, names
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.paths import dig

MANAGER = "apiextensions.crossplane.io/claim"

OWN_STATUS = ("conditions", "connectionDetails", "claimConditionTypes", "lastHandledReconcileAt")
"""The status fields that the reconcilers write. The XRD's author defines all the others."""

# The last two are no fields of a claim, but a schema that keeps unknown fields would let them in.
_STAYS_ON_CLAIM = (
    "resourceRef",
    "compositeDeletePolicy",
    "writeConnectionSecretToRef",
    "publishConnectionDetailsTo",
    "resourceRefs",
    "claimRef",
)
_CHOICES = ("compositionRef", "compositionRevisionRef", "compositionRevisionSelector")
# Copied from the claim, these labels and annotations would undo a pause of the composite alone, a
# request to reconcile it, or its protection by a Usage.
_NEVER_COPIED = (
    meta.PAUSED,
    meta.RECONCILE_REQUESTED,
    marks.IN_USE,
    marks.SEAL,
    marks.REFUSAL,
    marks.ATTEMPT,
)


def composite_for(definition: Definition, claim: Object, existing: Object | None) -> Object:
    """The fields that a claim sets on its composite, as a manifest to apply."""
    key, kind = Key.of(claim), definition.composite
    annotations = _copyable(meta.annotations(claim))
    # On a cluster-scoped composed resource, this would adopt anything that its credentials reach.
    annotations.pop(meta.ADOPT, None)
    if existing and (external_name := meta.external_name(existing)):
        annotations[meta.EXTERNAL_NAME] = external_name
    labels = _copyable(meta.labels(claim))
    labels |= {CLAIM_NAME: key.name, CLAIM_NAMESPACE: key.namespace}
    claim_ref = {"apiVersion": claim["apiVersion"], "kind": claim["kind"], **key._asdict()}
    return {
        "apiVersion": kind.api_version,
        "kind": kind.kind,
        "metadata": {
            "name": dig(claim, "spec", "resourceRef", "name") or derived_name(claim),
            "labels": labels,
            "annotations": annotations,
        },
        "spec": _spec(definition, claim, existing) | {"claimRef": claim_ref},
    }


def derived_name(claim: Object) -> str:
    """The composite's name. It comes from the claim's uid, so it survives a lost `resourceRef`."""
    return names.derive(claim["metadata"]["name"], claim["metadata"].get("uid", ""))


def names_claim(composite: Object, claim: Key) -> bool:
    """Whether the composite's `claimRef`, or else its claim labels, name this claim.

    A user who can only write claims can forge neither.
    """
    if holder := dig(composite, "spec", "claimRef"):
        return Key(holder.get("namespace", ""), holder.get("name", "")) == claim
    return meta.has_labels(composite, {CLAIM_NAME: claim.name, CLAIM_NAMESPACE: claim.namespace})


def returned(definition: Definition, claim: Object, composite: Object) -> Object:
    """The `metadata` and `spec` that a claim takes from its composite."""
    fields = []
    if selection.enforced(definition) or not dig(claim, "spec", "compositionRef"):
        fields.append("compositionRef")
    if not dig(claim, "spec", "compositionRevisionSelector"):
        fields.append("compositionRevisionSelector")
    if not selection.is_manual(definition, composite):
        fields.append("compositionRevisionRef")
    name = meta.external_name(composite)
    return {
        "metadata": {"annotations": {meta.EXTERNAL_NAME: name} if name else {}},
        "spec": {field: value for field in fields if (value := composite["spec"].get(field))},
    }


def authors_part(status: Object | None) -> Object:
    """A copy of the status fields that the XRD's author defines."""
    return {k: copy.deepcopy(v) for k, v in (status or {}).items() if k not in OWN_STATUS}


def with_authors_part(status: Object, source: Object) -> Object:
    """The reconcilers' fields from `status`, with the author's fields from the object `source`."""
    own = {field: value for field, value in status.items() if field in OWN_STATUS}
    return own | authors_part(source.get("status"))


def _spec(definition: Definition, claim: Object, existing: Object | None) -> Object:
    spec = copy.deepcopy(claim.get("spec") or {})
    for field in _STAYS_ON_CLAIM:
        spec.pop(field, None)
    if selection.enforced(definition):
        spec.pop("compositionRef", None)
    decides = claim if "compositionUpdatePolicy" in spec else existing or claim
    if not selection.is_manual(definition, decides):
        spec.pop("compositionRevisionRef", None)
    return (_shared_choices(existing) if existing else {}) | spec


def _shared_choices(composite: Object) -> Object:
    """The choices of Composition and revision that the claim set after something else had.

    An apply that left one out would remove only its content, and the schema refuses what remains.
    """
    held = managed_fields.own_fields(composite, MANAGER).get("spec") or {}
    entries = composite["metadata"].get("managedFields") or []
    others = [dig(it, "fieldsV1", "f:spec") or {} for it in entries if it.get("manager") != MANAGER]
    return {
        field: composite["spec"][field]
        for field in _CHOICES
        if held.get(field) and any(f"f:{field}" in other for other in others)
    }


def _copyable(entries: dict[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in entries.items()
        if name not in _NEVER_COPIED
        and not name.partition("/")[0].endswith(("kubernetes.io", "k8s.io"))
    }
