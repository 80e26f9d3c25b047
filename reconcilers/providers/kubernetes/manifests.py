"""Prepares an Object's manifest for applying, and compares the manifest with the live object."""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from reconcilers import Client, FieldPath, Key, Kind, kind_of
from reconcilers.managed import secrets

Manifest = dict[str, Any]

# Every write changes these, so they say nothing about drift.
_BOOKKEEPING = ("managedFields", "resourceVersion", "generation")
_ABSENT = object()


class ObjectError(Exception):
    """The Object asks for something that cannot be done."""


class UnservedKindError(ObjectError):
    pass


class NotOursError(ObjectError):
    """The Object names something that it may not act on."""


class Address(NamedTuple):
    kind: Kind
    key: Key

    def __str__(self) -> str:
        return f"{self.kind.kind} {self.key}"


def locate(client: Client, api_version: str, kind: str, namespace: str, name: str) -> Address:
    """Finds an object's address. Like kubectl, drops the namespace of a cluster-scoped kind."""
    served = kind_of(client, api_version, kind)
    if served is None:
        raise UnservedKindError(f"the cluster has no kind {kind} in {api_version}")
    if served.namespaced and not namespace:
        raise ObjectError(f"{kind} {name} needs a namespace")
    return Address(served, Key(namespace if served.namespaced else "", name))


def address_of(client: Client, manifest: Manifest, default: Key) -> Address:
    api_version, kind = (_text(manifest, field) for field in ("apiVersion", "kind"))
    if not (api_version and kind):
        raise ObjectError("the manifest needs an apiVersion and a kind")
    name = _text(manifest, "metadata.name")
    if not name and _text(manifest, "metadata.generateName"):
        raise ObjectError("the manifest cannot use generateName: give it a name, or neither")
    namespace = _text(manifest, "metadata.namespace") or default.namespace
    return locate(client, api_version, kind, namespace, name or default.name)


def desired(manifest: Manifest, address: Address) -> Manifest:
    result = copy.deepcopy(manifest)
    metadata = result["metadata"] = result.get("metadata") or {}
    # A manifest pasted from `kubectl get` has these, and they would make every apply fail.
    for field in (*_BOOKKEEPING, "uid", "creationTimestamp", "namespace"):
        metadata.pop(field, None)
    metadata |= {field: value for field, value in address.key._asdict().items() if value}
    # The server forgets stringData, so it would never remove a key that was dropped from there.
    if is_secret(result) and "stringData" in result:
        plain = result.pop("stringData") or {}
        if not isinstance(plain, dict) or not all(isinstance(v, str) for v in plain.values()):
            raise ObjectError("the manifest's stringData must hold only strings: quote them")
        result["data"] = (result.get("data") or {}) | secrets.encode(plain)
    return result


def is_secret(obj: Manifest) -> bool:
    return (obj.get("apiVersion"), obj.get("kind")) == ("v1", "Secret")


def managers(obj: Manifest) -> set[str]:
    """The field managers that own any of the object's fields outside the status."""
    entries = obj["metadata"].get("managedFields") or []
    return {entry.get("manager") for entry in entries if entry.get("subresource") != "status"}


def holds_data(manifest: Manifest) -> bool:
    return (manifest.get("apiVersion"), manifest.get("kind")) == ("v1", "PersistentVolumeClaim")


def drift(live: Manifest, applied: Manifest, manager: str) -> list[str]:
    """The paths that an apply would change, given a dry run's result. Never includes values."""
    if changed := [str(path) for path in _changes(_content(live), _content(applied))]:
        return changed
    # Ownership counts too: a field that the manifest drops is removed only if we own it.
    return [] if _owned(live, manager) == _owned(applied, manager) else ["metadata.managedFields"]


def unmet(live: Manifest, wanted: Manifest) -> list[str]:
    """The paths in `wanted` that the live object lacks or differs in, without asking the server."""
    return [str(path) for path in _changes(live, wanted, partial=True)]


def _changes(
    old: Any, new: Any, at: tuple[str | int, ...] = (), *, partial: bool = False
) -> Iterator[FieldPath]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(new if partial else old | new):
            pair = old.get(key, _ABSENT), new.get(key, _ABSENT)
            yield from _changes(*pair, (*at, key), partial=partial)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(*pair, (*at, index), partial=partial)
    elif old != new:
        yield FieldPath(at)


def _content(obj: Manifest) -> Manifest:
    return obj | {"metadata": {k: v for k, v in obj["metadata"].items() if k not in _BOOKKEEPING}}


def _owned(obj: Manifest, manager: str) -> list[Any]:
    entries = obj["metadata"].get("managedFields") or []
    return [entry.get("fieldsV1") for entry in entries if entry.get("manager") == manager]


def _text(manifest: Manifest, path: str) -> str:
    value = FieldPath.parse(path).get(manifest, None)
    if not isinstance(value, str | None):
        raise ObjectError(f"the manifest's {path} must be a string")
    return value or ""
