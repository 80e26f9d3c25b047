"""Connection Secrets."""

import base64
from collections.abc import Mapping

from reconcilers.kube import applicators
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET, Key, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.ownership import OURS

TYPE = "connection.crossplane.io/v1alpha1"

WRITTEN_BY_US = Query(SECRET, labels=OURS, metadata_only=True)


class ForeignSecretError(Exception):
    """The Secret is somebody else's."""


def key_of(owner: Object) -> Key | None:
    """The connection Secret that an object asks for. A namespaced one can only use its own."""
    reference = dig(owner, "spec", "writeConnectionSecretToRef")
    if not reference:
        return None
    return Key(Key.of(owner).namespace or reference["namespace"], reference["name"])


def decode(secret: Object | None) -> dict[str, str]:
    data: dict[str, str] = dig(secret, "data") or {}
    return {k: base64.b64decode(v).decode(errors="surrogateescape") for k, v in data.items()}


def encode(details: Mapping[str, str]) -> dict[str, str]:
    return {
        key: base64.b64encode(str(value).encode(errors="surrogateescape")).decode()
        for key, value in details.items()
    }


def must_be_writable(secret: Object, owner: Object) -> None:
    """Raises unless `owner` controls the Secret, or nothing does and it is a connection Secret."""
    if meta.is_controlled_by(secret, owner):
        return
    if meta.controller_of(secret):
        raise ForeignSecretError(
            f"existing secret is not controlled by UID {owner['metadata']['uid']}:"
            f" {Key.of(secret)} belongs to something else, so choose another name"
        )
    if secret.get("type") != TYPE:
        raise ForeignSecretError(
            f"refusing to modify uncontrolled secret of type {secret.get('type')}:"
            f" {Key.of(secret)} was not made for this, so choose another name"
        )


def write(
    client: Client, owner: Object, key: Key, fields: Object, *hooks: applicators.Hook
) -> applicators.Applied:
    """Lays `data`, `labels` and `annotations` over the owner's Secret, if that changes it."""

    def guard(current: Object, desired: Object) -> bool:
        must_be_writable(current, owner)
        return True

    metadata = {
        **key._asdict(),
        "labels": {meta.MANAGED_BY: meta.MANAGER, **fields.get("labels", {})},
        "annotations": fields.get("annotations", {}),
    }
    desired = {
        "apiVersion": SECRET.api_version,
        "kind": SECRET.kind,
        "type": TYPE,
        "metadata": metadata,
        "data": fields["data"],
    }
    meta.set_controller(desired, owner)
    own = applicators.controlled_by(owner)
    return applicators.patching(
        client, SECRET, desired, guard, own, *hooks, applicators.unless_unchanged
    )


class Publisher:
    """One pass's view of a managed resource's Secret. Keys are added and changed, never removed."""

    def __init__(self, client: Client, owner: Object) -> None:
        self._client = client
        self._owner = owner
        self._key = key_of(owner)
        secret = self._key and client.find(SECRET, self._key)
        try:
            if secret:
                must_be_writable(secret, owner)
        except ForeignSecretError:
            secret = None  # not ours to read either; publishing will say so
        self._in_place = bool(
            secret and meta.is_controlled_by(secret, owner) and meta.is_ours(secret)
        )
        self.details = decode(secret) if self._key else None

    def publish(self, details: Mapping[str, str]) -> bool:
        """Returns whether the Secret was written."""
        if self._key is None or self.details is None:
            return False
        if self._in_place and details.items() <= self.details.items():
            return False
        applied = write(self._client, self._owner, self._key, {"data": encode(details)})
        self.details, self._in_place = decode(applied.object), True
        return applied.written
