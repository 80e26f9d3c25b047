"""Server-side apply that writes only to the object that the caller has read and checked.

`current` is that object, or None if the caller found none. If the cluster holds something else
by the time of the write, the apply fails and nothing is overwritten or taken over.
"""

from reconcilers.kube import managed_fields
from reconcilers.kube.client import Client
from reconcilers.resource.keys import Kind, Object

# A create ignores this version, and no existing object has it: so the apply creates or conflicts.
_ABSENT = {"resourceVersion": "1"}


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
