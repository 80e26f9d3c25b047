"""Ids that depend on names alone, so that they outlive a rebuild and can name an absent object."""

import uuid
from functools import lru_cache

# Stored links and audit records rest on this value and on the format below: never change them.
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_DNS, "xplane-admin.dev")


@lru_cache(maxsize=4096)  # most edges lead to the same few objects
def resource_id(cluster: str, group: str, kind: str, namespace: str, name: str) -> uuid.UUID:
    return _id(cluster, group, kind, namespace, name)


def event_id(cluster: str, uid: str) -> uuid.UUID:
    return _id(cluster, uid)


def _id(*parts: str) -> uuid.UUID:
    # A context's name can hold a slash or a colon, but no part holds a NUL.
    return uuid.uuid5(_NAMESPACE, "\0".join(parts))
