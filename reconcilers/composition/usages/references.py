"""The objects that a Usage names: what it is `of`, and what that is used `by`."""

import hashlib
from typing import Literal, NamedTuple, TypeAlias

from reconcilers.kube import discovery
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object, group_of
from reconcilers.resource.paths import dig

ReferenceName: TypeAlias = Literal["of", "by"]

USABLE_FROM = "xplane-admin.dev/usable-from"
"""On a used object: the other namespaces whose Usages may hold it, with commas between, or `*`."""


class UsageReferenceError(Exception):
    """`spec.of` or `spec.by` cannot be resolved. The text is one line, fit for a user."""


class ObjectIdentity(NamedTuple):
    """Identifies one object, whatever its API version."""

    group: str
    kind: str
    namespace: str
    name: str

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)

    @property
    def digest(self) -> str:
        return hashlib.sha256(str(self).encode()).hexdigest()[:40]

    def __str__(self) -> str:
        return "/".join(self)

    @classmethod
    def parse(cls, text: str) -> "ObjectIdentity | None":
        parts = text.split("/", 3)
        return cls(*parts) if len(parts) == len(cls._fields) else None


def target(usage: Object, field: ReferenceName) -> ObjectIdentity | None:
    """The object that `spec.of` or `spec.by` names. None if unset, or if not yet selected."""
    if not (reference := dig(usage, "spec", field, "resourceRef")):
        return None
    named = usage["spec"][field]
    namespace = reference.get("namespace") or Key.of(usage).namespace
    return ObjectIdentity(
        group_of(named["apiVersion"]), named["kind"], namespace, reference["name"]
    )


def may_hold(usage: Object, used: Object) -> bool:
    """Whether the object is in the Usage's own namespace, or allows Usages from there."""
    home = Key.of(usage).namespace
    allowed = {name.strip() for name in meta.annotations(used).get(USABLE_FROM, "").split(",")}
    return home == Key.of(used).namespace or bool(home and allowed & {home, "*"})


def kind_at(client: Client, usage: Object, field: ReferenceName) -> Kind:
    """The kind that `spec.of` or `spec.by` names. Raises if this Usage's scope does not fit it."""
    named = usage["spec"][field]
    if not (kind := discovery.kind_of(client, named["apiVersion"], named["kind"])):
        raise UsageReferenceError(f"the cluster serves no {named['kind']} in {named['apiVersion']}")
    is_namespaced = bool(Key.of(usage).namespace)
    if kind.namespaced and not is_namespaced:
        raise UsageReferenceError(
            f"{kind.kind} is namespaced, so it takes a Usage in its namespace"
        )
    if field == "of" and is_namespaced and not kind.namespaced:
        raise UsageReferenceError(f"{kind.kind} is cluster-scoped, so it takes a ClusterUsage")
    return kind


def select(client: Client, usage: Object, field: ReferenceName, kind: Kind) -> Object:
    """The `resourceRef` of the first object that the field's selector matches."""
    selector = usage["spec"][field]["resourceSelector"]
    wanted = selector.get("matchLabels") or {}
    elsewhere = selector.get("namespace")
    labels = ",".join(f"{name}={value}" for name, value in wanted.items())
    query = Query(kind, elsewhere or Key.of(usage).namespace, labels, metadata_only=True)
    for found in client.items(query):
        # Checked again, since a comma in a value would have read as one more term.
        if (
            meta.has_labels(found, wanted)
            and (not elsewhere or may_hold(usage, found))
            and (not selector.get("matchControllerRef") or _are_siblings(usage, found))
        ):
            return {"name": Key.of(found).name} | ({"namespace": elsewhere} if elsewhere else {})
    allowing = f" and lists this namespace in {USABLE_FROM}" if elsewhere else ""
    raise UsageReferenceError(f"no {kind.kind} matches its resourceSelector{allowing}")


def _are_siblings(usage: Object, other: Object) -> bool:
    ours, theirs = meta.controller_of(usage), meta.controller_of(other)
    return bool(ours and theirs and ours["uid"] == theirs["uid"])
