"""The edits and deletions that a pause holds back, and that a resume lets go ahead.

A preview reads these changes from the mirror, and the plan's digest covers them. The mirror may be
behind and an action may run much later, so the worker checks the live objects before it writes.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import QuerySet

from reconcilers.kube.client import Client
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object
from xplane_admin.actions.models import ActionTarget
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.objects import external
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries import tree

PAUSED_BY = "xplane-admin.dev/paused-by-action"


class ManagedDescendant(TypedDict):
    """A managed resource beneath an object that is being deleted."""

    kind: tuple[Any, ...]
    namespace: str
    name: str
    fate: str


class Waiting(TypedDict):
    """What `ActionTarget.waiting` holds."""

    generation: int | None
    deleting: bool
    paused_by: str | None
    beneath: list[ManagedDescendant]


def attach(visible: QuerySet[Resource], targets: list[ActionTarget]) -> None:
    """Sets `waiting` on each target that has a row in the mirror."""
    rows = visible.filter(id__in=[target.resource_id for target in targets]).values_list(
        "uid",
        "object__metadata__generation",
        "object__metadata__deletionTimestamp",
        f"object__metadata__annotations__{PAUSED_BY}",
    )
    found = {
        uid: Waiting(generation=generation, deleting=bool(deleted), paused_by=by, beneath=[])
        for uid, generation, deleted, by in rows
    }
    for target in targets:
        target.waiting = found.get(target.uid)
    deleting = {target.resource_id: found[target.uid] for target in targets if target.deleting}
    if not deleting:
        return
    below = visible.filter(id__in=tree.with_descendants(*deleting)).select_related("resource_kind")
    children: dict[UUID | None, list[Resource]] = defaultdict(list)
    for row in below.order_by("id"):
        children[row.parent_id].append(row)
    for id, waiting in deleting.items():
        waiting["beneath"] = [_descendant(row) for row in _managed_below(id, children)]


def changed_since_preview(client: Client, target: ActionTarget, obj: Object) -> str:
    """Says how the live object differs from what the user confirmed, or "" if it does not."""
    confirmed: Waiting | None = target.waiting
    if confirmed is None:
        return ""
    again = "It stays paused. Look at it, then resume it again."
    if meta.is_deleting(obj) and not confirmed["deleting"]:
        return f"Somebody has asked for its deletion since the preview. {again}"
    if confirmed["generation"] not in (None, fields.number(obj, "metadata.generation")):
        return f"Its spec has been edited since the preview. {again}"
    # A step has only seconds, so read just the resources that the preview showed as orphaned.
    for managed in (managed for managed in confirmed["beneath"] if managed["fate"] == "orphaned"):
        live = client.find(Kind(*managed["kind"]), Key(managed["namespace"], managed["name"]))
        if live and external.fate(live) == "deleted":
            return (
                f"The deletion policy of {meta.describe(live)} has changed since the preview:"
                f" its external resource would be deleted. {again}"
            )
    return ""


def _managed_below(root: UUID, children: dict[UUID | None, list[Resource]]) -> Iterator[Resource]:
    stack = list(children[root])
    while stack:
        row = stack.pop()
        if row.id != root:  # a row has one parent, so a cycle can only lead back to the root
            stack += children[row.id]
            if row.role == Role.MANAGED:
                yield row


def _descendant(row: Resource) -> ManagedDescendant:
    kind = row.resource_kind.api_kind
    return ManagedDescendant(
        kind=astuple(kind), namespace=row.namespace, name=row.name, fate=external.fate(row.object)
    )
