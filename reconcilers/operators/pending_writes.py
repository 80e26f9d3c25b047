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
from reconcilers.operators import descendants, inventory, kinds
from reconcilers.operators.cluster import ClusterAccess, Event
from reconcilers.operators.descendants import Descendant, OwnedResourceSpec
from reconcilers.operators.errors import SendError
from reconcilers.operators.programs import Programs
from reconcilers.resource import conditions, meta
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.runtime import lifecycle

T = TypeVar("T")

MAX_AT_ONCE = 8


class PendingWrites:
    """The unsent writes for one object. With `ours`, the kind and its status are the operator's.
    With `untyped` too, others may write to that status."""

    def __init__(
        self,
        cluster: ClusterAccess,
        operator: str,
        kind: Kind,
        obj: Object,
        *,
        ours: bool,
        untyped: bool,
        owned_kinds: OwnedResourceSpec,
    ) -> None:
        self.cluster = cluster
        self.operator = operator
        self.kind = kind
        self.obj = obj
        self.ours = ours
        self.untyped = untyped
        self.programs = Programs(cluster)
        self.owned_kinds = owned_kinds
        self._stored = self._status_of(obj)
        self.status: Object = copy.deepcopy(self._stored)
        self.conditions: dict[str, Condition] = {}
        self.removed_conditions: set[str] = set()
        self.keeps_status = False
        """Whether what the steps set is sent even if the reconcile fails."""
        self.may_be_stale = False
        """Whether the object may have been written since it was read, as by a program."""
        self.tracked: list[Object] = []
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
        return descendants.FINALIZER_PREFIX + self.operator

    def set_finalizer(self, id: str, *, present: bool) -> None:
        if present != (id in meta.finalizers(self.obj)):
            self.refresh()
        if (wanted := lifecycle.changed_finalizers(self.obj, id, present=present)) is not None:
            self.obj = self.cluster.set_finalizers(self.kind, self.obj, wanted)
            self.may_have_vanished |= present

    def set_condition(self, condition: Condition) -> None:
        condition = condition.saying(self.programs.masked(condition.message))
        self.conditions[condition.type] = condition
        self.removed_conditions.discard(condition.type)
        self._put(condition)

    def remove_condition(self, type: str) -> None:
        self.conditions.pop(type, None)
        self.removed_conditions.add(type)
        conditions.remove(self.status, type)

    def refresh(self) -> None:
        """Puts what the steps have set on top of the live status, if the object may be stale.

        Otherwise a program that writes to its own object would make every reconcile conflict. The
        spec and the generation stay those that the steps saw.
        """
        if not self.may_be_stale:
            return
        self.may_be_stale = False
        live = self.cluster.reread(self.kind, self.obj)
        if not live or live["metadata"]["uid"] != self.obj["metadata"]["uid"]:
            return
        latest = {name: live["metadata"].get(name) for name in ("resourceVersion", "finalizers")}
        self.obj = self.obj | {"metadata": self.obj["metadata"] | latest}
        before, staged, self._stored = self._stored, self.status, self._status_of(live)
        self.status = copy.deepcopy(self._stored)
        for name in before.keys() - staged.keys():
            self.status.pop(name, None)
        self.status |= {k: v for k, v in staged.items() if k not in before or before[k] != v}
        self._put_conditions()

    def drop_status(self) -> None:
        self.status = copy.deepcopy(self._stored)
        self.removed_conditions.clear()

    def send_status(self) -> None:
        self.sent.add("status")
        self.refresh()
        self._put_conditions()
        self.status = self._rewritten("status", self.status)
        if self.status != self._stored:
            exists = self.cluster.set_status(self.kind, self.obj, self.status, whole=self.untyped)
            if exists:
                self.may_have_vanished = False

    def send_conditions(self) -> None:
        self.refresh()
        self._put_conditions()
        if self.status.get("conditions") != self._stored.get("conditions"):
            self._send_early({"conditions": self.status["conditions"]})

    def ordered(self) -> list[Descendant]:
        return sorted(self.descendants.values(), key=lambda each: each.group)

    def linked(self, descendant: Descendant) -> Object:
        return descendant.linked(self.obj, self.operator)

    def references(self) -> list[Object]:
        """The entries for what this reconcile has added or tracked."""
        owned = (inventory.reference(d.manifest) for d in self.descendants.values() if d.owned)
        return inventory.merged([*self.tracked, *owned])

    def list_descendants(self) -> None:
        """Sets `status.descendants` after a reconcile that succeeded."""
        entries = self.references()
        if self.owned_kinds.any_kind:
            # Nothing else records the kinds that have to be watched and cleaned up.
            known = set(map(inventory.identity, entries))
            earlier = (e for e in self._listed() if inventory.identity(e) not in known)
            entries = inventory.merged([*entries, *filter(self._is_still_owned, earlier)])
        self.status.pop(kinds.DESCENDANTS, None)
        if entries:
            self.status[kinds.DESCENDANTS] = entries

    def list_tracked(self) -> None:
        """Adds what was tracked to `status.descendants`, after a halt or a failure."""
        if self.tracked:
            self.status[kinds.DESCENDANTS] = inventory.merged([*self._listed(), *self.tracked])

    def hold_for_remote_descendants(self) -> None:
        """Adds the finalizer that deletes what Kubernetes would not collect, if there is any."""
        namespace = Key.of(self.obj).namespace
        if self.owned_kinds.any_kind and not self.ours:
            return  # with no `status.descendants`, the finalizer could not find them
        is_remote = any(inventory.key(each).namespace != namespace for each in self.references())
        is_wanted = namespace and is_remote and self.owned_kinds.delete_remote
        if is_wanted and not meta.is_deleting(self.obj):
            self.set_finalizer(self.remote_finalizer, present=True)

    def send_descendants(self, *, announce: bool) -> list[Object]:
        self.sent.add("descendants")
        for each in self.descendants.values():
            each.manifest = self._rewritten("descendants", each.manifest)
        self.hold_for_remote_descendants()
        if self.owned_kinds.any_kind and self.ours:
            self._list_new_kinds()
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
        added = (inventory.reference(each.manifest) for each in self.descendants.values())
        kept = set() if only_remote else set(map(inventory.identity, [*added, *self.tracked]))
        for kind in self._kinds():
            remote = self.owned_kinds.can_be_remote(kind)
            if only_remote and not remote:
                continue
            for obj in self.cluster.labelled(
                kind, labels, "" if remote else Key.of(self.obj).namespace
            ):
                # Kubernetes collects descendants that have an owner reference.
                spared = only_remote and meta.controller_of(obj)
                if spared or (kind.group, kind.kind, Key.of(obj)) in kept or meta.is_deleting(obj):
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
            note = self.programs.masked(event.note)
            self.cluster.emit(self.obj, event._replace(note=note), action)

    def _status_of(self, obj: Object) -> Object:
        status: Object = copy.deepcopy(obj.get("status") or {})
        if self.ours:
            return status
        own = managed_fields.own_status(obj | {"status": status}, self.operator)
        if managed_fields.shares_conditions(obj):
            own["conditions"] = status.get("conditions") or []
        return own

    def _listed(self) -> list[Object]:
        # Also as first read, since a program may have replaced the whole status.
        first = inventory.listed(self.obj.get("status"))
        return inventory.merged([*first, *inventory.listed(self._stored)])

    def _kind_of(self, entry: Object) -> Kind | None:
        return self.cluster.kind_of(entry["apiVersion"], entry["kind"], any_version=True)

    def _kinds(self) -> list[Kind]:
        """The kinds of which there may be descendants."""
        if not self.owned_kinds.any_kind:
            return list(self.owned_kinds.kinds)
        entries = {inventory.identity(e)[:2]: e for e in [*self._listed(), *self.tracked]}
        return list(filter(None, map(self._kind_of, entries.values())))

    def _is_still_owned(self, entry: Object) -> bool:
        try:
            kind = self._kind_of(entry)
            obj = self.cluster.find(kind, inventory.key(entry)) if kind else None
        except KubeError:
            return True
        return bool(obj and not meta.is_deleting(obj) and descendants.belongs_to(obj, self.obj))

    def _list_new_kinds(self) -> None:
        """Stores the descendants before the first of a kind is applied. If the worker died in
        between, nothing would look for objects of that kind."""
        known = {inventory.identity(entry)[:2] for entry in self._listed()}
        owned = (each.kind for each in self.descendants.values() if each.owned)
        if any((kind.group, kind.kind) not in known for kind in owned):
            self.refresh()
            entries = inventory.merged([*self._listed(), *self.references()])
            self._send_early({kinds.DESCENDANTS: entries})

    def _send_early(self, fields: Object) -> None:
        self.cluster.set_status(self.kind, self.obj, self._stored | fields, whole=self.untyped)
        self.may_be_stale = True

    def _put_conditions(self) -> None:
        # From the stored conditions, so that one which flipped and flipped back keeps its time.
        if self.conditions or self.removed_conditions:
            self.status["conditions"] = copy.deepcopy(self._stored.get("conditions") or [])
            for type in self.removed_conditions:
                conditions.remove(self.status, type)
            for condition in self.conditions.values():
                self._put(condition)

    def _put(self, condition: Condition) -> None:
        # The schema of somebody else's kind may have no place for a condition's generation.
        generation = self.obj["metadata"].get("generation") if self.ours else None
        conditions.put(self.status, condition, generation, like_kubernetes=True)

    def _apply(self, descendant: Descendant) -> tuple[Object, bool]:
        earlier = map(inventory.identity, inventory.listed(self.obj.get("status")))
        identity = inventory.identity(inventory.reference(descendant.manifest))
        is_new = not descendant.owned or (self.ours and identity not in earlier)
        try:
            manifest = self.linked(descendant)
            return self.cluster.apply(descendant.kind, manifest, self.obj, is_new=is_new)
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
