"""Releasing a managed resource when its claim is deleted."""

from collections.abc import Iterable
from contextlib import suppress

from reconcilers.claims import propagation
from reconcilers.claims.class_binding import claim_label
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import NotFoundError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.resource.phases import Phase


def names_claim(resource: Object, claim_kind: Kind, claim: Key) -> bool:
    holder = dig(resource, "spec", "claimRef") or {}
    key = Key(holder.get("namespace", ""), holder.get("name", ""))
    return claim_kind.matches(holder) and key == claim


def release(client: Client, kind: Kind, resource: Object) -> None:
    """Marks the resource Released, and deletes it if its reclaim policy says so."""
    # `claimRef` authorises these steps, so it is removed last: after a crash they all run again.
    propagation.withdraw(client, resource)
    resource = set_phase(client, kind, resource, Phase.RELEASED)
    if resource["spec"].get("reclaimPolicy") == "Delete" and not meta.is_deleting(resource):
        client.delete(kind, Key.of(resource), read=resource)
    current = client.find(kind, Key.of(resource))
    if current and current["spec"].get("claimRef") == resource["spec"]["claimRef"]:
        with suppress(NotFoundError):  # its deletion has just finished
            set_claim_ref(client, kind, current, None)


def release_abandoned(client: Client, claim_kind: Kind, claim: Key, kinds: Iterable[Kind]) -> None:
    """Releases the resources of a claim that was deleted just as its finalizer was added.

    A Bound resource stays, because then a person removed the claim's finalizer. A restore from
    backup does not trigger this, since only a claim that has existed is reconciled.
    """
    label = f"{meta.MADE_FOR}={claim_label(claim_kind.kind, claim)}"
    for kind in kinds:
        # Every deleted claim comes here, and a live list can cost a read of the whole kind.
        for hint in client.items(Query(kind, labels=label, metadata_only=True, cached=True)):
            resource = client.find(kind, Key.of(hint))
            if not (resource and names_claim(resource, claim_kind, claim)):
                continue
            is_bound = dig(resource, "status", "bindingPhase") == Phase.BOUND
            # A new claim of that name may have made the resource.
            if not is_bound and not client.find(claim_kind, claim):
                release(client, kind, resource)


def set_claim_ref(client: Client, kind: Kind, resource: Object, reference: Object | None) -> Object:
    version = {"resourceVersion": resource["metadata"]["resourceVersion"]}
    patch = {"metadata": version, "spec": {"claimRef": reference}}
    return client.patch(kind, Key.of(resource), patch)


def set_phase(client: Client, kind: Kind, resource: Object, phase: Phase) -> Object:
    status = resource.get("status") or {}
    if status.get("bindingPhase") == phase:
        return resource
    return client.update_status(kind, resource | {"status": status | {"bindingPhase": phase}})
