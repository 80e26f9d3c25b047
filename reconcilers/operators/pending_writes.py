"""Collects the status, descendants and events of one reconcile, and sends them."""

import contextvars
import copy
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any, TypeVar

from reconcilers.kube import managed_fields
from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.operators import descendants
from reconcilers.operators.cluster import ClusterAccess, Event
from reconcilers.operators.descendants import Descendant, OwnedResourceSpec
from reconcilers.operators.errors import SendError
from reconcilers.resource import conditions, meta
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.runtime import lifecycle

T = TypeVar("T")

MAX_AT_ONCE = 8


class PendingWrites:
    """The unsent writes for one object. With `ours`, the kind and its status are the operator's."""

    def __init__(
        self,
        cluster: ClusterAccess,
        operator: str,
        kind: Kind,
        obj: Object,
        *,
        ours: bool,
        owned_kinds: OwnedResourceSpec,
    ) -> None:
        self.cluster = cluster
        self.operator = operator
        self.kind = kind
        self.obj = obj
        self.ours = ours
        self.owned_kinds = owned_kinds
        self._stored = copy.deepcopy(obj.get("status") or {})
        if not ours:
            self._stored = managed_fields.own_status(obj | {"status": self._stored}, operator)
            if managed_fields.shares_conditions(obj):
                self._stored["conditions"] = copy.deepcopy(obj["status"].get("conditions") or [])
        self.status: Object = copy.deepcopy(self._stored)
        self.conditions: dict[str, Condition] = {}
        self.descendants: dict[tuple[str, Key], Descendant] = {}
        self.events: list[Event] = []
        self.rewrites: defaultdict[str, list[Callable[[Any], Any]]] = defaultdict(list)
        self.afterwards: list[Callable[[], None]] = []
        self.sent: set[str] = set()
        self.may_have_vanished = False
        """Whether a finalizer was added, and no later write has shown that the object exists."""

    @property
    def remote_finalizer(self) -> str:
        """Held while there may be descendants that Kubernetes would not collect."""
        return f"descendants.xplane-admin.dev/{self.operator}"

    def set_finalizer(self, id: str, *, present: bool) -> None:
        if (wanted := lifecycle.changed_finalizers(self.obj, id, present=present)) is not None:
            self.obj = self.cluster.set_finalizers(self.kind, self.obj, wanted)
            self.may_have_vanished |= present

    def set_condition(self, condition: Condition) -> None:
        self.conditions[condition.type] = condition
        self._put(condition)

    def drop_status(self) -> None:
        self.status = copy.deepcopy(self._stored)

    def send_status(self) -> None:
        self.sent.add("status")
        # From the stored conditions, so that one which flipped and flipped back keeps its time.
        if self.conditions:
            self.status["conditions"] = copy.deepcopy(self._stored.get("conditions") or [])
            for condition in self.conditions.values():
                self._put(condition)
        self.status = self._rewritten("status", self.status)
        if self.status != self._stored:
            exists = self.cluster.set_status(self.kind, self.obj, self.status)
            if exists:
                self.may_have_vanished = False

    def ordered(self) -> list[Descendant]:
        return sorted(self.descendants.values(), key=lambda each: each.group)

    def linked(self, descendant: Descendant) -> Object:
        return descendant.linked(self.obj, self.operator)

    def references(self) -> list[Object] | None:
        owned = (meta.reference_to(d.manifest) for d in self.descendants.values() if d.owned)
        # Sorted, so that steps which add them in any order cause no write.
        return sorted(owned, key=lambda reference: list(reference.values())) or None

    def send_descendants(self, *, announce: bool) -> list[Object]:
        self.sent.add("descendants")
        for each in self.descendants.values():
            each.manifest = self._rewritten("descendants", each.manifest)
        if any(each.is_remote(self.obj) for each in self.descendants.values()):
            self.set_finalizer(self.remote_finalizer, present=True)
        live = []
        for _, group in groupby(self.ordered(), key=lambda each: each.group):
            with ThreadPoolExecutor(MAX_AT_ONCE) as pool:
                sends = [pool.submit(contextvars.copy_context().run, self._apply, d) for d in group]
            for obj, written in (send.result() for send in sends):
                live.append(obj)
                if written and announce:
                    note = f"Applied {meta.describe(obj)}"
                    self.events.append(Event("Normal", "DescendantApplied", note, obj))
        return live

    def delete_descendants(self, *, only_remote: bool = False) -> None:
        """Deletes the descendants that an earlier reconcile made and this one has not added."""
        labels = {
            descendants.OWNER_UID: self.obj["metadata"]["uid"],
            descendants.OPERATOR: self.operator,
        }
        kept = {each.id for each in self.descendants.values()}
        for kind in self.owned_kinds.kinds:
            remote = self.owned_kinds.can_be_remote(kind)
            if only_remote and not remote:
                continue
            for obj in self.cluster.labelled(
                kind, labels, "" if remote else Key.of(self.obj).namespace
            ):
                # Kubernetes collects descendants that have an owner reference.
                spared = only_remote and meta.controller_of(obj)
                if spared or (kind.name, Key.of(obj)) in kept or meta.is_deleting(obj):
                    continue
                if descendants.belongs_to(obj, self.obj):
                    self.cluster.delete(kind, obj)

    def delete_remote_descendants(self) -> None:
        self.descendants.clear()
        self.delete_descendants(only_remote=True)

    def send_events(self, action: str) -> None:
        self.sent.add("events")
        self.events = [self._rewritten("events", event) for event in self.events]
        for event in self.events:
            self.cluster.emit(self.obj, event, action)

    def _put(self, condition: Condition) -> None:
        # The schema of somebody else's kind may have no place for a condition's generation.
        generation = self.obj["metadata"].get("generation") if self.ours else None
        conditions.put(self.status, condition, generation, like_kubernetes=True)

    def _apply(self, descendant: Descendant) -> tuple[Object, bool]:
        try:
            return self.cluster.apply(descendant.kind, self.linked(descendant), self.obj)
        except ConflictError:
            raise
        except (KubeError, meta.AlreadyControlledError) as error:
            name = meta.describe(descendant.manifest)
            raise SendError(f"cannot apply {name}: {error}") from error

    def _rewritten(self, part: str, value: T) -> T:
        for rewrite in reversed(self.rewrites[part]):
            if (replacement := rewrite(value)) is not None:
                value = replacement
        return value
