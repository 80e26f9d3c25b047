"""Deleting an object that was waiting for its last Usage to go.

An admission policy cannot record a refused delete. So an object counts as waiting if it is
annotated to say so, or if its owners show that the garbage collector has been trying.
"""

from reconcilers.composition.usages import marks
from reconcilers.kube import discovery
from reconcilers.kube.client import Client
from reconcilers.kube.errors import ApiError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object

_POLICIES = ("Background", "Foreground", "Orphan")


def awaited_policy(client: Client, used: Object) -> str | None:
    """The propagation policy of the awaited deletion, or None if nothing shows that one waits."""
    if (recorded := meta.annotations(used).get(marks.ATTEMPT)) in _POLICIES:
        return recorded
    references = used["metadata"].get("ownerReferences") or []
    asked = {_policy_of_owner(client, owner, Key.of(used).namespace) for owner in references}
    if not asked or None in asked:
        return None
    return "Foreground" if "Foreground" in asked else "Background"


def _policy_of_owner(client: Client, reference: Object, namespace: str) -> str | None:
    """The policy with which the garbage collector is deleting this owner's dependents, or None.

    An owner that cannot be looked up gives None. The collector retries by itself.
    """
    kind = discovery.kind_of(client, reference["apiVersion"], reference["kind"])
    if not kind or (kind.namespaced and not namespace):
        return None
    try:
        owner = client.find(kind, Key(namespace, reference["name"]))
    except ApiError as error:
        if error.reason == "Forbidden":
            return None
        raise
    if not owner or owner["metadata"]["uid"] != reference["uid"]:
        return "Background"
    is_waiting = meta.is_deleting(owner) and "foregroundDeletion" in meta.finalizers(owner)
    return "Foreground" if is_waiting else None
