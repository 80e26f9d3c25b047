"""Reading an XR's composed resources and their connection details. Nothing here writes.

Whoever may edit a composite may write anything in its `resourceRefs`, and steer the names of
Secrets. So a reference counts only if the referenced object's owner or label points back.
"""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reconcilers.composition.kinds import RESOURCE_NAME
from reconcilers.composition.rendering.messages import FunctionError, Resource
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube import discovery
from reconcilers.kube.client import Client
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET, Key, Kind, Object, group_of
from reconcilers.resource.paths import dig


class ComposedResource(NamedTuple):
    name: str
    """The resource's name in the Composition."""
    kind: Kind
    object: Object


@dataclass
class KindCache:
    """Caches API discovery for one reconcile."""

    client: Client
    _known: dict[str, dict[str, Kind]] = field(default_factory=dict)

    def named(self, api_version: str, kind: str) -> Kind | None:
        if api_version not in self._known:
            self._known[api_version] = discovery.kinds_by_name(self.client, api_version)
        return self._known[api_version].get(kind)

    def of(self, reference: Object) -> Kind | None:
        return self.named(reference.get("apiVersion", ""), reference.get("kind", ""))

    def at_any_version(self, reference: Object) -> Kind | None:
        group = group_of(reference.get("apiVersion", ""))
        return self.of(reference) or discovery.find(self.client, group, reference.get("kind", ""))


def existing(
    kinds: KindCache, definition: Definition, composite: Object
) -> Iterator[ComposedResource]:
    """The composed resources that exist and belong to the XR, in the order of `resourceRefs`."""
    home = composite["metadata"].get("namespace", "")
    for position, reference in enumerate(definition.machinery(composite).get("resourceRefs") or []):
        kind = kinds.at_any_version(reference) if reference.get("name") else None
        if kind is None or (home and not kind.namespaced):
            continue
        namespace = (home or reference.get("namespace", "")) if kind.namespaced else ""
        if kind.namespaced and not namespace:
            continue
        obj = kinds.client.find(kind, Key(namespace, reference["name"]))
        if obj and belongs_to(obj, composite):
            name = meta.annotations(obj).get(RESOURCE_NAME, f"resource-{position}")
            yield ComposedResource(name, kind, obj)


def by_name(found: list[ComposedResource]) -> dict[str, Resource]:
    """Indexes by the name in the Composition. If two share a name, the first wins."""
    named: dict[str, Resource] = {}
    for resource in found:
        named.setdefault(resource.name, Resource(resource.object))
    return named


def identity(obj: Object) -> tuple[str, str, Key]:
    """An object's group, kind and key, which stay the same across API versions."""
    return group_of(obj["apiVersion"]), obj["kind"], Key.of(obj)


def belongs_to(obj: Object, composite: Object) -> bool:
    """Whether the composite controls the object.

    A restore from backup drops owner references, so without one the composite label decides.
    """
    if meta.controller_of(obj):
        return meta.is_controlled_by(obj, composite)
    label = meta.labels(composite).get(meta.COMPOSITE) or composite["metadata"]["name"]
    return meta.labels(obj).get(meta.COMPOSITE) == label and not dig(obj, "spec", "claimRef")


def connection(client: Client, owner: Object) -> dict[str, bytes]:
    """What an object has published: the data of the Secret that it both names and controls."""
    reference = dig(owner, "spec", "writeConnectionSecretToRef")
    namespace = owner["metadata"].get("namespace") or dig(reference, "namespace")
    name = dig(reference, "name")
    secret = client.find(SECRET, Key(namespace, name)) if namespace and name else None
    if secret is None or not meta.is_controlled_by(secret, owner):
        return {}
    return secret_data(secret)


def secret_data(secret: Object) -> dict[str, bytes]:
    """The Secret's decoded data, with the `stringData` that a Secret in a file may have."""
    try:
        data = {k: base64.b64decode(v) for k, v in (secret.get("data") or {}).items()}
        return data | {k: v.encode() for k, v in (secret.get("stringData") or {}).items()}
    except (AttributeError, TypeError, ValueError):
        name = dig(secret, "metadata", "name")
        raise FunctionError(
            f"Secret {name} needs base64 in its data, and strings in its stringData"
        ) from None
