"""Which edits of a claim reach its managed resource. These functions only look at objects."""

import hashlib
import json

from reconcilers.claims.class_binding import provisioned_key
from reconcilers.managed.policy import ManagementPolicy
from reconcilers.managed.reconciler import FINALIZER
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.paths import dig

_ALWAYS_APPLIED = ("resourceRef", "writeConnectionSecretToRef")
_CLASS_FIELDS = ("classRef", "classSelector")


def takes_effect(claim: Object, resource: Object) -> bool:
    """Whether an edit of the claim is applied to the managed resource.

    That is so only if the resource was made for this claim and has provisioned nothing yet.
    """
    stamps = meta.annotations(resource)
    # The finalizer goes on once the provider has answered, before a create or an adoption.
    has_begun = FINALIZER in meta.finalizers(resource) and meta.CREATE_FAILED not in stamps
    return Key.of(resource) == provisioned_key(claim) and not (
        has_begun
        or meta.is_create_unfinished(resource)
        or stamps.keys() & {meta.CREATE_SUCCEEDED, meta.DATA_STATE}
        or dig(resource, "status", "bindingPhase")
        or conditions.is_true(resource, conditions.READY)
    )


def changed_fields(old_spec: Object, new_spec: Object) -> list[str]:
    """The fields that differ, among those that are read only to make a resource."""
    return _differing(_digests(old_spec), _digests(new_spec))


def record(claim: Object) -> str:
    """The value of `meta.CLAIMED_WITH`. It has digests, since a field may hold a secret."""
    return json.dumps(_digests(claim["spec"]), sort_keys=True)


def has_record(resource: Object) -> bool:
    return _recorded(resource) is not None


def unapplied_fields(claim: Object, resource: Object) -> list[str]:
    """The claim's fields that differ from what the resource was made from, or bound with."""
    now, then = _digests(claim["spec"]), _recorded(resource)
    then = dict(now) if then is None else then
    if class_ := dig(resource, "spec", "classRef"):
        then |= _digests({"classRef": class_})
    return _differing(then, now)


def policy_in_force(resource: Object) -> str:
    """A sentence on what deleting the resource's claim would do."""
    spec = resource["spec"]
    reclaim = spec.get("reclaimPolicy") or "Retain"
    deletes = reclaim == "Delete" and ManagementPolicy.of(spec, classic=True).deletes
    fate = (
        "deletes the external resource and its data" if deletes else "keeps the external resource"
    )
    but = ", but other policies override it" if reclaim == "Delete" and not deletes else ""
    return f"The reclaimPolicy in force is {reclaim}{but}: deleting the claim {fate}."


def _recorded(resource: Object) -> Object | None:
    try:
        found = json.loads(meta.annotations(resource)[meta.CLAIMED_WITH])
    except (KeyError, ValueError):
        return None
    return found if isinstance(found, dict) else None


def _digests(spec: Object) -> Object:
    fields = {name: value for name, value in spec.items() if name not in _ALWAYS_APPLIED}
    if isinstance(reference := fields.get("classRef"), dict):
        fields["classRef"] = [reference.get("kind"), reference.get("name")]
    return {
        name: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
        for name, value in fields.items()
    }


def _differing(then: Object, now: Object) -> list[str]:
    # Removing classRef or classSelector does not ask for another class, so it is no change.
    asked = now.keys() | (then.keys() - set(_CLASS_FIELDS))
    return sorted(name for name in asked if then.get(name) != now.get(name))
