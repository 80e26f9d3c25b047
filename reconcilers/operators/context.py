"""The context in which steps collect what to write. The reconciler sends it after the last step."""

import copy
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar, cast

import pydantic
from pydantic_core import to_jsonable_python

from reconcilers.kube.client import Client
from reconcilers.operators import inventory, pending_writes
from reconcilers.operators.cluster import Event
from reconcilers.operators.descendants import Descendant
from reconcilers.operators.errors import AlreadySentError, SendError, TerminalError
from reconcilers.operators.kinds import CustomKind, plain
from reconcilers.operators.programs import Argument
from reconcilers.resource import conditions, schema
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.schema import Model

S = TypeVar("S")
T = TypeVar("T")

Rewrite: TypeAlias = Callable[[T], T | None]
"""Returns what to send instead, or changes its argument and returns nothing."""


class Action(StrEnum):
    """A hint at what happened, taken from the object's state, as changes merge in the queue."""

    ADD = "add"
    MODIFY = "modify"
    DELETE = "delete"
    RECONCILE = "reconcile"


class Context(Generic[S]):
    """One reconcile of one object. `S` is the type of its spec: a `Model`, or else a dict."""

    def __init__(
        self, writes: pending_writes.PendingWrites, action: Action, spec: type[S] | None
    ) -> None:
        self.action = action
        self.scratch: dict[str, Any] = {}
        """Values that a step leaves for later steps."""
        self.halted = False
        self.error: Exception | None = None
        """Why the reconcile failed, for `after` callbacks."""
        self.delay: float | None = None
        """The shortest wait that was asked of `requeue_after`."""
        self._writes = writes
        self._model = None if spec is dict else spec

    @property
    def object(self) -> Object:
        """The object being reconciled. Changing this dict changes nothing in the cluster."""
        return self._writes.obj

    @property
    def name(self) -> str:
        return Key.of(self.object).name

    @property
    def namespace(self) -> str:
        return Key.of(self.object).namespace

    @property
    def kind(self) -> Kind:
        return self._writes.kind

    @property
    def operator(self) -> str:
        """The operator's name."""
        return self._writes.operator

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
        """A client for other calls, which are sent at once and need the operator's `rules`."""
        return self._writes.cluster.client

    def find(
        self, kind: Kind | CustomKind[Any], name: str, *, namespace: str | None = None
    ) -> Object | None:
        """Reads another object live, by default from the reconciled object's namespace."""
        kind = plain(kind)
        return self._writes.cluster.find(kind, Key(self._namespace_for(kind, namespace), name))

    def check(self) -> None:
        """Raises if the reconcile has expired. Call it before any change outside the cluster."""
        self._writes.cluster.check()

    # Programs

    @property
    def workdir(self) -> Path:
        """A private folder, which is removed when the reconcile ends."""
        return self._writes.programs.workdir

    def run(
        self,
        argv: Sequence[Argument],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Argument | None = None,
        input: bytes = b"",
        secrets: Iterable[str] = (),
        timeout: float | None = None,
        log_output: bool = True,
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program to its end, and returns its output and exit code, whatever that is.

        No process that it started outlives the call. `secrets` are masked in the log, and in this
        reconcile's error, conditions and events, but not in the returned output.
        """
        self._writes.programs.conceal(secrets)
        try:
            return self._writes.programs.run(
                argv, env=env or {}, cwd=cwd, input=input, timeout=timeout, log_output=log_output
            )
        finally:
            self._writes.may_be_stale = True

    def conceal(self, secrets: Iterable[str]) -> None:
        """Adds to the `secrets` of `run`, for those that are known only after the program ran."""
        self._writes.programs.conceal(secrets)

    def masked(self, text: str) -> str:
        """The text without the secrets that `run` and `conceal` were given."""
        return self._writes.programs.masked(text)

    # Status

    @property
    def status(self) -> Object:
        """A copy of the status, with what this reconcile and its programs have set."""
        self._writes.refresh()
        return copy.deepcopy(self._writes.status)

    def set_status(self, fields: Model | Object) -> None:
        """Sets these top-level fields and keeps the rest. None removes a field."""
        self._must_be_unsent("status")
        if isinstance(fields, Model):
            fields = dict.fromkeys(fields.model_dump(by_alias=True)) | schema.dump(fields)
        # Convert to JSON types: a tuple would never equal the list that the cluster returns.
        for name, value in to_jsonable_python(fields, by_alias=True, exclude_none=True).items():
            if value is None:
                self._writes.status.pop(name, None)
            else:
                self._writes.status[name] = value

    def set_condition(self, type: str, holds: bool | None, reason: str, message: str = "") -> None:
        """Sets a condition. None means `Unknown`. Unless a step sets Ready, a custom kind is Ready
        when all steps succeed."""
        self._must_be_unsent("status")
        self._writes.set_condition(Condition(type, holds, reason, message))

    def remove_condition(self, type: str) -> None:
        self._must_be_unsent("status")
        self._writes.remove_condition(type)

    def send_conditions(self) -> None:
        """Sends the conditions that are set so far, as before a long wait. More can follow."""
        self._must_be_unsent("status")
        self._writes.send_conditions()

    def keep_status(self) -> None:
        """Has the status and conditions that the steps set sent even if a step then raises."""
        self._writes.keeps_status = True

    def condition(self, type: str) -> Object:
        """The condition of that type, or an empty dict."""
        return conditions.find({"status": self.status}, type)

    # Descendants

    @property
    def descendants(self) -> list[Object]:
        """The added descendants, labelled and linked to their owner, in the order of sending."""
        return [self._writes.linked(each) for each in self._writes.ordered()]

    def add(
        self,
        manifest: Object,
        *,
        group: int = 0,
        owned: bool = True,
        block_owner_deletion: bool = False,
    ) -> None:
        """Adds a descendant, by default with the reconciled object's name and namespace.

        Groups are applied in ascending order. Adding an object again replaces it.
        """
        self._must_be_unsent("descendants")
        kind = self._declared(manifest)
        manifest = copy.deepcopy(manifest)
        metadata = manifest["metadata"] = {"name": self.name} | (manifest.get("metadata") or {})
        if namespace := self._namespace_for(kind, metadata.pop("namespace", None)):
            metadata["namespace"] = namespace
        descendant = Descendant(kind, manifest, group, owned, block_owner_deletion)
        is_away = self.namespace and namespace not in ("", self.namespace)
        if is_away and not self._writes.owned_kinds.other_namespaces:
            # A spec that chose the namespace would lend its author the operator's rights there.
            raise TerminalError(
                f"{kind.kind} {Key.of(manifest)} is in another namespace than its owner,"
                " and the operator does not have other_namespaces=True"
            )
        is_unlisted = self._writes.owned_kinds.any_kind and not self._writes.ours
        if is_unlisted and descendant.is_remote(self.object):
            raise TerminalError(
                f"{kind.kind} {Key.of(manifest)} could never be cleaned up:"
                " name its kind in the operator's `descendants`"
            )
        self._writes.descendants[descendant.id] = descendant

    def track(self, obj: Object, *, watch: bool = True) -> None:
        """Lists an object that a program made in `status.descendants`, even if the reconcile then
        fails. `obj` can also be an entry of that list. The object itself is not written."""
        self._must_be_unsent("status")
        if not (obj.get("apiVersion") and obj.get("kind") and obj.get("metadata", obj).get("name")):
            raise TerminalError("a tracked object needs an apiVersion, a kind and a name")
        if not self._writes.owned_kinds.any_kind:
            self._declared(obj)
        self._writes.tracked.append(inventory.reference(obj, watch=watch))

    def send_descendants(self) -> list[Object]:
        """Applies the descendants before the last step, and returns them with their status."""
        self._must_be_unsent("descendants")
        return self._writes.send_descendants(announce=self.action in (Action.ADD, Action.MODIFY))

    # Events

    @property
    def events(self) -> Sequence[Event]:
        return tuple(self._writes.events)

    def normal(self, reason: str, note: str, *, related: Object | None = None) -> None:
        self._must_be_unsent("events")
        self._writes.events.append(Event("Normal", reason, note, related))

    def warning(self, reason: str, note: str, *, related: Object | None = None) -> None:
        self._must_be_unsent("events")
        self._writes.events.append(Event("Warning", reason, note, related))

    # Control flow

    def halt(self) -> None:
        """Skips the later steps, and drops the descendants and status that are not yet sent."""
        self.halted = True

    def requeue_after(self, seconds: float) -> None:
        """Asks for another reconcile within this time. The remaining steps still run."""
        if not 0 < seconds < float("inf"):
            raise ValueError(f"requeue_after needs a positive number of seconds, not {seconds}")
        self.delay = min(seconds, self.delay or seconds)

    # Callbacks. Within each type, the last one registered runs first.

    def before_status(self, rewrite: Rewrite[Object]) -> None:
        self._must_be_unsent("status")
        self._writes.rewrites["status"].append(rewrite)

    def before_descendant(self, rewrite: Rewrite[Object]) -> None:
        self._must_be_unsent("descendants")
        self._writes.rewrites["descendants"].append(rewrite)

    def before_event(self, rewrite: Rewrite[Event]) -> None:
        self._must_be_unsent("events")
        self._writes.rewrites["events"].append(rewrite)

    def after(self, callback: Callable[["Context[S]"], None]) -> None:
        """Registers a callback that runs last of all, even after a halt or a failure."""
        self._writes.afterwards.append(lambda: callback(self))

    def _must_be_unsent(self, part: str) -> None:
        if part in self._writes.sent:
            raise AlreadySentError(f"this run has already sent its {part}")

    def _declared(self, manifest: Object) -> Kind:
        wanted = manifest.get("apiVersion"), manifest.get("kind")
        if not all(wanted):
            raise TerminalError("a descendant needs an apiVersion and a kind")
        if self._writes.owned_kinds.any_kind:
            if served := self._writes.cluster.kind_of(manifest["apiVersion"], manifest["kind"]):
                return served
            raise SendError(f"the cluster does not serve {wanted[1]} ({wanted[0]})")
        for kind in self._writes.owned_kinds.kinds:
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
