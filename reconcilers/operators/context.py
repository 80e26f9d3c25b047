"""What steps are given. They describe what should be, and the end of the run sends it."""

import copy
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar, cast

import pydantic

from reconcilers.kube.client import Client
from reconcilers.operators import pending_writes, status
from reconcilers.operators.cluster import ClusterAccess, Event
from reconcilers.operators.descendants import Descendant
from reconcilers.operators.errors import AlreadySentError, TerminalError
from reconcilers.operators.kinds import CustomKind, plain
from reconcilers.resource import conditions, schema
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.schema import Model

S = TypeVar("S")
T = TypeVar("T")

Rewrite: TypeAlias = Callable[[T], T | None]
"""Returns what to send instead, or changes its argument and returns nothing."""


class Action(StrEnum):
    """A hint, worked out from the object as it is now, because changes merge in the queue."""

    ADD = "add"
    MODIFY = "modify"
    DELETE = "delete"
    RECONCILE = "reconcile"


class Context(Generic[S]):
    """One run over one object. `S` is the type of its spec: a `Model`, or else a dict."""

    def __init__(
        self, sender: pending_writes.PendingWrites, action: Action, spec: type[S] | None
    ) -> None:
        self.action = action
        self.scratch: dict[str, Any] = {}
        """For one step to leave things for the next."""
        self.halted = False
        self.error: Exception | None = None
        """Why the run failed, for `after` callbacks."""
        self.delay: float | None = None
        """The shortest wait that was asked of `requeue_after`."""
        self._sender = sender
        self._model = spec

    @property
    def object(self) -> Object:
        """As read at the start of the run. Changing it changes nothing in the cluster."""
        return self._sender.obj

    @property
    def name(self) -> str:
        return Key.of(self.object).name

    @property
    def namespace(self) -> str:
        return Key.of(self.object).namespace

    @cached_property
    def spec(self) -> S:
        fields = self.object.get("spec") or {}
        try:
            return cast(S, schema.load(cast(Any, self._model), fields) if self._model else fields)
        except pydantic.ValidationError as error:
            raise TerminalError(f"the spec is not valid: {schema.explain(error)}") from None

    # Reading

    @property
    def client(self) -> Client:
        """For any other call. It goes to the cluster at once, and needs `rules` of its own."""
        return self._cluster.client

    def find(
        self, kind: Kind | CustomKind[Any], name: str, *, namespace: str | None = None
    ) -> Object | None:
        """Another object, read live, by default from this one's namespace."""
        kind = plain(kind)
        return self._cluster.find(kind, Key(self._namespace_for(kind, namespace), name))

    def check(self) -> None:
        """Raises if the run has expired. Call it before changing anything outside the cluster."""
        self._cluster.check()

    # Status

    @property
    def status(self) -> Object:
        """A copy of the status, with what this run has set."""
        return copy.deepcopy(self._sender.status)

    def set_status(self, fields: Model | Object) -> None:
        """Sets these top-level fields and keeps the rest. None removes a field."""
        self._unsent("status")
        status.merge(self._sender.status, fields)

    def set_condition(self, type: str, holds: bool | None, reason: str, message: str = "") -> None:
        """None is `Unknown`. A custom kind whose steps all succeed is Ready unless this says no."""
        self._unsent("status")
        self._sender.set_condition(Condition(type, holds, reason, message))

    def condition(self, type: str) -> Object:
        """The condition of that type, or an empty dict."""
        return conditions.find({"status": self.status}, type)

    # Descendants

    @property
    def descendants(self) -> list[Object]:
        """What was added, labelled and linked to its owner, in the order of sending."""
        return [self._sender.linked(each) for each in self._sender.ordered()]

    def add(
        self,
        manifest: Object,
        *,
        group: int = 0,
        owned: bool = True,
        block_owner_deletion: bool = False,
    ) -> None:
        """Says that an object should exist, by default with this one's name and namespace.

        Groups are applied in ascending order. Adding an object again replaces it.
        """
        self._unsent("descendants")
        kind = self._declared(manifest)
        manifest = copy.deepcopy(manifest)
        metadata = manifest["metadata"] = {"name": self.name} | (manifest.get("metadata") or {})
        if namespace := self._namespace_for(kind, metadata.pop("namespace", None)):
            metadata["namespace"] = namespace
        descendant = Descendant(kind, manifest, group, owned, block_owner_deletion)
        is_away = self.namespace and namespace not in ("", self.namespace)
        if is_away and not self._sender.family.other_namespaces:
            # A spec that chose the namespace would lend its author the operator's rights there.
            raise TerminalError(
                f"{kind.kind} {Key.of(manifest)} is in another namespace than its owner,"
                " and the operator does not have other_namespaces=True"
            )
        self._sender.descendants[descendant.id] = descendant

    def send_descendants(self) -> list[Object]:
        """Sends them now rather than after the last step, and returns them with their status."""
        self._unsent("descendants")
        return self._sender.send_descendants(announce=self.action in (Action.ADD, Action.MODIFY))

    # Events

    @property
    def events(self) -> Sequence[Event]:
        return tuple(self._sender.events)

    def normal(self, reason: str, note: str, *, related: Object | None = None) -> None:
        self._unsent("events")
        self._sender.events.append(Event("Normal", reason, note, related))

    def warning(self, reason: str, note: str, *, related: Object | None = None) -> None:
        self._unsent("events")
        self._sender.events.append(Event("Warning", reason, note, related))

    # The course of the run

    def halt(self) -> None:
        """Skips the later steps, and drops the descendants and status that are not yet sent."""
        self.halted = True

    def requeue_after(self, seconds: float) -> None:
        """Asks for another run within this time. The steps go on."""
        if not 0 < seconds < float("inf"):
            raise ValueError(f"requeue_after needs a positive number of seconds, not {seconds}")
        self.delay = min(seconds, self.delay or seconds)

    # Callbacks. Each sort runs last registered first.

    def before_status(self, rewrite: Rewrite[Object]) -> None:
        self._unsent("status")
        self._sender.rewrites["status"].append(rewrite)

    def before_descendant(self, rewrite: Rewrite[Object]) -> None:
        self._unsent("descendants")
        self._sender.rewrites["descendants"].append(rewrite)

    def before_event(self, rewrite: Rewrite[Event]) -> None:
        self._unsent("events")
        self._sender.rewrites["events"].append(rewrite)

    def after(self, callback: Callable[["Context[S]"], None]) -> None:
        """Runs last of all, even after a halt or a failure."""
        self._sender.afterwards.append(lambda: callback(self))

    @property
    def _cluster(self) -> ClusterAccess:
        return self._sender.cluster

    def _unsent(self, part: str) -> None:
        if part in self._sender.sent:
            raise AlreadySentError(f"this run has already sent its {part}")

    def _declared(self, manifest: Object) -> Kind:
        wanted = manifest.get("apiVersion"), manifest.get("kind")
        if not all(wanted):
            raise TerminalError("a descendant needs an apiVersion and a kind")
        for kind in self._sender.family.kinds:
            if (kind.api_version, kind.kind) == wanted:
                return kind
        raise TerminalError(
            f"{wanted[1]} ({wanted[0]}) is not among the operator's `descendants`,"
            " from which its watches and permissions follow"
        )

    def _namespace_for(self, kind: Kind, given: str | None) -> str:
        if kind.namespaced and not (given or self.namespace):
            raise TerminalError(f"a {kind.kind} needs a namespace, and {self.name} has none")
        return (given or self.namespace) if kind.namespaced else ""
