"""Connection details: fields of objects in the manifest's cluster."""

import base64
import json
from collections.abc import Sequence

from reconcilers import Client, FieldPath
from reconcilers.providers.kubernetes import manifests
from reconcilers.providers.kubernetes.confinement import Confinement
from reconcilers.providers.kubernetes.manifests import UnservedKindError
from reconcilers.providers.kubernetes.types import ConnectionDetail


class _NotYetError(Exception):
    pass


def collect(
    client: Client, details: Sequence[ConnectionDetail], namespace: str, confinement: Confinement
) -> tuple[dict[str, str], str]:
    """Returns the details that exist, and a message about the missing ones. A missing detail is not
    a failure, because the next apply may create it."""
    found, awaited = {}, []
    for detail in details:
        try:
            found[detail.to_connection_secret_key] = _read(client, detail, namespace, confinement)
        except (_NotYetError, UnservedKindError) as error:
            awaited.append(f"No connection detail {detail.to_connection_secret_key}: {error}")
    return found, "; ".join(awaited)


def _read(
    client: Client, detail: ConnectionDetail, namespace: str, confinement: Confinement
) -> str:
    path = FieldPath.parse(detail.field_path)
    address = manifests.locate(
        client, detail.api_version, detail.kind, detail.namespace or namespace, detail.name
    )
    confinement.must_allow_reading(address)
    obj = client.find(*address)
    if obj is None:
        raise _NotYetError(f"{address} does not exist")
    for field, pinned in (("uid", detail.uid), ("resourceVersion", detail.resource_version)):
        if pinned and obj["metadata"].get(field) != pinned:
            raise _NotYetError(f"{address} does not have the {field} {pinned}")
    value = path.get(obj, None)
    if value is None:
        raise _NotYetError(f"{address} has no {path}")
    if not isinstance(value, str):
        return json.dumps(value, separators=(",", ":"), sort_keys=True)
    if manifests.is_secret(obj) and path.segments[0] == "data":
        return base64.b64decode(value).decode(errors="surrogateescape")
    return value
