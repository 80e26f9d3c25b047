"""Running an operator with no cluster. This is no API server: nothing is defaulted or validated."""

import copy
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from reconcilers.kube.client import Client
from reconcilers.operators import builtin, descendants
from reconcilers.operators.cluster import Event
from reconcilers.operators.context import Action, Context
from reconcilers.operators.operator import Operator
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.runtime.controller import Outcome

S = TypeVar("S")


@dataclass(frozen=True)
class Rehearsal(Generic[S]):
    """What one reconcile sent."""

    object: Object
    """The object with its new status and finalizers, ready for another `rehearse`."""
    descendants: list[Object]
    deleted: list[Object]
    events: list[Event]
    halted: bool
    error: Exception | None
    outcome: Outcome
    context: Context[S]

    @property
    def status(self) -> Object:
        return self.object.get("status") or {}

    @property
    def finalizers(self) -> list[str]:
        return meta.finalizers(self.object)

    def condition(self, type: str) -> Object:
        return conditions.find(self.object, type)


def rehearse(
    operator: Operator[S],
    obj: Object | None = None,
    *,
    action: Action | None = None,
    existing: Iterable[Object] = (),
    client: Client | None = None,
) -> Rehearsal[S]:
    """Runs the operator once, as a worker would. What `obj` leaves out of its metadata is made up.

    `existing` is what the cluster would hold, and `client` is what steps get as `ctx.client`.
    """
    kind = operator.kind
    obj = {"apiVersion": kind.api_version, "kind": kind.kind} | copy.deepcopy(obj or {})
    defaults = {"name": "example", "uid": "example-uid", "generation": 1}
    defaults |= {"namespace": "default"} if kind.namespaced else {}
    obj["metadata"] = defaults | obj.get("metadata", {})
    cluster = _InMemoryCluster(obj, copy.deepcopy(list(existing)), client)
    reconciler = operator.begin(cluster, copy.deepcopy(obj), action and Action(action))
    outcome, ctx = reconciler.run(), reconciler.context
    # Members of a group arrive in any order.
    order = [_id(each) for each in ctx.descendants] if cluster.applied else []
    sent = [cluster.applied[each] for each in order if each in cluster.applied]
    return Rehearsal(
        obj, sent, cluster.deleted, cluster.events, ctx.halted, ctx.error, outcome, ctx
    )


@dataclass
class _InMemoryCluster:
    obj: Object
    existing: list[Object]
    given_client: Client | None
    applied: dict[tuple[str, str, Key], Object] = field(default_factory=dict)
    deleted: list[Object] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def client(self) -> Client:
        if self.given_client is None:
            raise RuntimeError("this run has no cluster: pass client=, or read with ctx.find")
        return self.given_client

    def check(self) -> None:
        pass

    def deadline(self) -> float:
        return float("inf")

    def waiting(self) -> AbstractContextManager[None]:
        return nullcontext()

    def kind_of(self, api_version: str, name: str, *, any_version: bool = False) -> Kind | None:
        """Takes a kind for namespaced, unless `builtin` or an existing object shows otherwise."""
        named = {"apiVersion": api_version, "kind": name}
        for kind in vars(builtin).values():
            if isinstance(kind, Kind) and kind.matches(named):
                return kind
        group, _, version = api_version.rpartition("/")
        kind = Kind(group, version, name, f"{name.lower()}s")
        scopes = (Key.of(obj).namespace for obj in self.existing if kind.matches(obj))
        return replace(kind, namespaced=all(scopes))

    def reread(self, kind: Kind, obj: Object) -> Object | None:
        return copy.deepcopy(self.obj)

    def find(self, kind: Kind, key: Key) -> Object | None:
        return next((o for o in self.existing if kind.matches(o) and Key.of(o) == key), None)

    def has_vanished(self, kind: Kind, obj: Object) -> bool:
        return False

    def labelled(self, kind: Kind, labels: dict[str, str], namespace: str) -> list[Object]:
        near = (o for o in self.existing if namespace in ("", Key.of(o).namespace))
        return [o for o in near if kind.matches(o) and meta.has_labels(o, labels)]

    def apply(
        self, kind: Kind, manifest: Object, owner: Object, *, is_new: bool
    ) -> tuple[Object, bool]:
        if current := self.find(kind, Key.of(manifest)):
            descendants.must_be_free(current, owner)
        self.applied[_id(manifest)] = manifest
        live = (current or {}) | manifest
        return live, live != current

    def delete(self, kind: Kind, obj: Object) -> None:
        self.deleted.append(obj)

    def set_finalizers(self, kind: Kind, obj: Object, finalizers: list[str]) -> Object:
        self.obj["metadata"]["finalizers"] = finalizers
        return copy.deepcopy(self.obj)

    def set_status(self, kind: Kind, obj: Object, status: Object, *, whole: bool) -> bool:
        self.obj["status"] = copy.deepcopy(status)
        return True

    def emit(self, obj: Object, event: Event, action: str) -> None:
        self.events.append(event)


def _id(obj: Object) -> tuple[str, str, Key]:
    return obj["apiVersion"], obj["kind"], Key.of(obj)
