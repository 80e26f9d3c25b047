"""Creates or changes an object without overwriting a concurrent edit.

`if_changed` and `always` use server-side apply, and write only to the object that the caller has
read and checked. `current` is that object, or None if the caller found none. If the cluster holds
something else by the time of the write, the apply fails and nothing is overwritten or taken over.

`merge` is for objects whose omitted fields must stay, such as a Secret's earlier keys.
"""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from reconcilers.kube import managed_fields
from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object

# A create ignores this version, and no existing object has it: so the apply creates or conflicts.
_ABSENT = {"resourceVersion": "1"}
ATTEMPTS = 5

Hook: TypeAlias = Callable[[Object, Object], bool]
"""Called with the current and the desired object, when there is a current one. It may amend the
desired object, return False to skip the write, or raise to refuse it."""


class Applied(NamedTuple):
    object: Object
    written: bool


def if_changed(
    client: Client, kind: Kind, manifest: Object, current: Object | None, manager: str
) -> Object:
    """Applies the manifest. If that would change nothing, sends nothing and returns `current`."""
    if current and managed_fields.is_applied(manifest, current, manager):
        return current
    return always(client, kind, managed_fields.stamped(manifest), current, manager)


def always(
    client: Client,
    kind: Kind,
    manifest: Object,
    current: Object | None,
    manager: str,
    *,
    must_match: tuple[str, ...] = ("uid", "resourceVersion"),
    strict: bool = False,
    dry_run: bool = False,
) -> Object:
    """Applies the manifest, provided that the metadata in `must_match` is still as in `current`."""
    expected = {field: current["metadata"][field] for field in must_match} if current else _ABSENT
    body = manifest | {"metadata": manifest["metadata"] | expected}
    return client.apply(kind, body, manager=manager, strict=strict, dry_run=dry_run)


def merge(client: Client, kind: Kind, desired: Object, *hooks: Hook) -> Applied:
    """Sends `desired` as a merge patch: omitted fields stay, and lists are replaced whole.

    The patch carries the resourceVersion that was read. On a conflict the object is read again, and
    the hooks run on a fresh copy of `desired`.
    """
    key = Key.of(desired)

    def attempt() -> Applied:
        if (current := client.find(kind, key)) is None:
            return Applied(client.create(kind, desired), written=True)
        amended = copy.deepcopy(desired)
        if not all(hook(current, amended) for hook in hooks):
            return Applied(current, written=False)
        amended["metadata"]["resourceVersion"] = current["metadata"]["resourceVersion"]
        return Applied(client.patch(kind, key, amended), written=True)

    for _ in range(ATTEMPTS - 1):
        with suppress(ConflictError):
            return attempt()
    return attempt()


def controlled_by(owner: Object) -> Hook:
    """Makes `owner` the controller, and refuses an object that has another."""

    def hook(current: Object, desired: Object) -> bool:
        adopted = copy.deepcopy(current)
        meta.set_controller(adopted, owner)
        desired["metadata"]["ownerReferences"] = adopted["metadata"]["ownerReferences"]
        return True

    return hook


def unless_unchanged(current: Object, desired: Object) -> bool:
    """A hook that skips a merge patch that would change nothing. Put it after hooks that amend."""
    return _changes(current, desired)


def _changes(current: object, patch: object) -> bool:
    if isinstance(patch, dict) and isinstance(current := current or {}, dict):
        return any(_changes(current.get(key), value) for key, value in patch.items())
    return current != patch
