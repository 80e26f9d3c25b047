"""`status.descendants`: the references by which an owner's descendants are watched and found."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from reconcilers.operators import descendants, kinds
from reconcilers.resource.keys import Key, Object, group_of
from reconcilers.resource.paths import dig
from reconcilers.runtime.controller import Followed

Identity: TypeAlias = tuple[str, str, Key]


def reference(obj: Object, *, watch: bool = True) -> Object:
    """The entry for an object. It has no uid, so that recreating the object causes no write."""
    named = obj.get("metadata", obj)
    entry = {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
    entry |= {field: named[field] for field in ("namespace", "name") if named.get(field)}
    return entry if watch else entry | {"watch": False}


def key(entry: Object) -> Key:
    return Key(entry.get("namespace") or "", entry["name"])


def identity(entry: Object) -> Identity:
    return group_of(entry["apiVersion"]), entry["kind"], key(entry)


def listed(status: object) -> list[Object]:
    """The well-formed entries. Others can write the status of a kind with no typed spec."""
    entries = dig(status, kinds.DESCENDANTS)
    return [
        entry
        for entry in (entries if isinstance(entries, list) else [])
        if all(isinstance(dig(entry, field), str) for field in ("apiVersion", "kind", "name"))
    ]


def merged(entries: Iterable[Object]) -> list[Object]:
    """The last entry for each object. They are sorted, so that another order causes no write."""
    unique = {identity(entry): entry for entry in entries}
    return sorted(unique.values(), key=lambda entry: (entry["apiVersion"], *identity(entry)))


def followed(operator: str, owner: Object) -> Iterator[Followed]:
    for entry in listed(owner.get("status")):
        if entry.get("watch") is not False:
            yield Followed(entry["apiVersion"], entry["kind"], f"{descendants.OPERATOR}={operator}")
