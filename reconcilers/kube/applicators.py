"""Creates an object, or merge-patches it, without overwriting a concurrent edit.

Each write carries the resourceVersion that was read. On a conflict the object is read again, and
the hooks run on a fresh copy of the desired object. For server-side apply, see `apply.py`.
"""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object

ATTEMPTS = 5

Hook: TypeAlias = Callable[[Object, Object], bool]
"""Called with the current and the desired object, when there is a current one. It may amend the
desired object, return False to skip the write, or raise to refuse it."""


class Applied(NamedTuple):
    object: Object
    written: bool


def patching(client: Client, kind: Kind, desired: Object, *hooks: Hook) -> Applied:
    """Sends `desired` as a merge patch: omitted fields stay, and lists are replaced whole."""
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
