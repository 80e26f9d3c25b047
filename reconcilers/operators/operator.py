"""An operator's declaration: a kind, its steps, and the watches and permissions that follow."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Generic, TypeVar

from reconcilers.kube.client import Query
from reconcilers.kube.errors import ApiError
from reconcilers.operators import descendants as links
from reconcilers.operators import inventory, timeouts
from reconcilers.operators.cluster import ClusterAccess, LiveClusterAccess, selector
from reconcilers.operators.context import Action
from reconcilers.operators.kinds import CustomKind, plain
from reconcilers.operators.reconciler import OperatorReconciler
from reconcilers.operators.settings import OperatorSettings
from reconcilers.operators.steps import Pipeline, Step
from reconcilers.resource import meta, names
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.rbac import Rule
from reconcilers.resource.selectors import Selector
from reconcilers.runtime.controller import Controller, Done, Outcome, ReconcileContext
from reconcilers.runtime.interruption import TimeLimitError
from reconcilers.runtime.plugins import Declaration, PluginError

S = TypeVar("S")

RESYNC = 600.0
_WATCH = ("list", "watch")
_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?")


class Operator(Generic[S]):
    """Runs `steps` for each object of `kind` when it or a descendant changes, and every `resync`
    seconds (0 for never). docs/extending/operators.md has the options."""

    def __init__(
        self,
        kind: CustomKind[S] | Kind,
        *steps: Step[S],
        descendants: Sequence[Kind | CustomKind[Any]] | links.AnyKind = (),
        other_namespaces: bool = False,
        delete_remote: bool = True,
        prune: bool = False,
        wake_on_status: bool = True,
        wake_on_creation: bool = True,
        wake_on_annotations: Sequence[str] | None = None,
        assume_ready: bool = True,
        labels: Mapping[str, str] | str | None = None,
        finalize_unselected: bool = True,
        resync: float | Callable[[Object], float] = RESYNC,
        timeout: float = 90.0,
        rules: Sequence[Rule] = (),
        name: str | None = None,
    ) -> None:
        self.kind = plain(kind)
        default = self.kind.name if len(self.kind.name) <= 63 else names.derive(self.kind.name)
        self.name = valid_name(name or default)
        if not steps:
            raise ValueError(f"{self.name}: an operator needs at least one step")
        self._poll = RESYNC if callable(resync) else resync
        if self._poll < 0 or timeout <= 0:
            raise ValueError(
                f"{self.name}: resync cannot be negative, and timeout must be positive"
            )
        any_kind = descendants is links.ANY_KIND
        declared = () if isinstance(descendants, links.AnyKind) else descendants
        if any_kind and prune and not isinstance(kind, CustomKind):
            raise ValueError(f"{self.name}: to prune descendants of any kind, use a CustomKind")
        self._wake_on_status = wake_on_status
        self._wake_on_creation = wake_on_creation
        self._wake_on_annotations = wake_on_annotations
        self._custom = [each for each in (kind, *declared) if isinstance(each, CustomKind)]
        self._timeout = timeout
        self._rules = rules
        self._settings = OperatorSettings(
            self.name,
            self.kind,
            kind.spec if isinstance(kind, CustomKind) else None,
            Pipeline(*steps),
            owned_kinds=links.OwnedResourceSpec(
                self.kind,
                list(dict.fromkeys(map(plain, declared))),
                other_namespaces,
                any_kind,
                delete_remote,
            ),
            prune=prune,
            assume_ready=assume_ready,
            labels=Selector.of(labels or ""),
            finalize_unselected=finalize_unselected,
            resync=resync if callable(resync) else lambda obj: self._poll,
        )

    def crds(self) -> Iterable[Object]:
        return [crd for kind in self._custom for crd in kind.crds()]

    def controllers(self, peers: Sequence[Declaration]) -> Iterable[Controller]:
        must_be_alone(self, self.name, peers)
        self._must_own_status(peers)
        settings = self._settings
        skip = settings.skip
        follows = settings.owned_kinds.any_kind and settings.spec is not None
        yield Controller(
            self.name,
            Query(self.kind, labels=settings.labels.text, metadata_only=not (skip or follows)),
            self._reconcile,
            owns=[each.kind for each in self._custom],
            rules=[*self._own_rules(), *self._rules],
            watches=[
                Query(kind, labels=selector({links.OPERATOR: self.name}), metadata_only=True)
                for kind in settings.owned_kinds.kinds
            ],
            follows=partial(inventory.followed, self.name) if follows else lambda obj: (),
            may_follow=rules_to_follow(self._rules) if follows else [],
            ignores_status=not self._wake_on_status,
            ignores_creation=not self._wake_on_creation,
            waking_annotations=None if self._wake_on_annotations is None else self._is_waking,
            is_new=settings.is_new,
            owners=partial(links.owners, self.kind),
            settled=lambda obj: skip is not None and skip.is_observed(obj),
            poll=self._poll,
            timeout=self._timeout + timeouts.REPORT_TIME,
        )

    def begin(
        self, cluster: ClusterAccess, obj: Object, action: Action | None = None
    ) -> OperatorReconciler[S]:
        """Prepares one reconcile. Not public API: only `rehearse` calls it from outside."""
        return OperatorReconciler(self._settings, cluster, obj, action)

    def _is_waking(self, annotation: str) -> bool:
        patterns = [meta.PAUSED, meta.RECONCILE_REQUESTED, *(self._wake_on_annotations or ())]
        return any(fnmatchcase(annotation, pattern) for pattern in patterns)

    def _reconcile(self, context: ReconcileContext) -> Outcome:
        begun: list[OperatorReconciler[S]] = []

        def run(context: ReconcileContext) -> Outcome:
            reconciler = self._reconciler_for_new(context) or self._reconciler_for(context)
            if reconciler is None:
                return Done()
            begun.append(reconciler)
            return reconciler.run()

        try:
            return timeouts.limited(
                run, context, self._timeout, what="the operator", name=self.name
            )
        except TimeLimitError as error:
            # A new reconciler, since the interrupted thread may still be using the old one.
            reconciler = self._reconciler_for(context)
            return reconciler.fail(error, next(iter(begun), None)) if reconciler else Done()
        finally:
            for each in begun:  # an interruption can also cut a reconciler's own clean-up short
                each.close()

    def _reconciler_for(self, context: ReconcileContext) -> OperatorReconciler[S] | None:
        obj = context.client.find(self.kind, context.key)
        return self.begin(LiveClusterAccess(context, self.kind, self.name), obj) if obj else None

    def _reconciler_for_new(self, context: ReconcileContext) -> OperatorReconciler[S] | None:
        """Adds a new object's finalizers, and takes the reply as the live object. Returns None if
        the write is refused, as it is if the object has changed at all since dispatch saw it."""
        ids = self._settings.first_finalizers
        if not (context.new_version and ids):
            return None
        metadata = {"resourceVersion": context.new_version, "finalizers": ids}
        try:
            obj = context.client.patch(self.kind, context.key, {"metadata": metadata})
        except ApiError:
            return None
        cluster = LiveClusterAccess(context, self.kind, self.name)
        return OperatorReconciler(self._settings, cluster, obj, None, has_new_finalizer=True)

    def _must_own_status(self, peers: Sequence[Declaration]) -> None:
        """Refuses two writers of one status: a success of one would hide the other's failure."""
        ours = self._settings
        for theirs in (p._settings for p in peers if isinstance(p, Operator) and p is not self):
            apart = ours.labels.excludes(theirs.labels)
            if ours.spec and theirs.spec and ours.kind.name == theirs.kind.name and not apart:
                raise PluginError(
                    f"{ours.name} and {theirs.name} would both write the status of one"
                    f" {ours.kind.kind}: join their steps, or give them `labels` that differ"
                )

    def _own_rules(self) -> Iterable[Rule]:
        settings, kind = self._settings, self.kind
        remote = list(filter(settings.owned_kinds.can_be_remote, settings.owned_kinds.kinds))
        may_hold = remote or (settings.owned_kinds.any_kind and kind.namespaced)
        patch = ["patch"] if settings.finalizers or may_hold else []
        yield Rule(kind.group, [kind.plural], ["get", *patch])
        if settings.spec or settings.skip:
            update = ["update"] if settings.spec is dict else []
            yield Rule(kind.group, [f"{kind.plural}/status"], ["patch", *update])
        for each in settings.owned_kinds.kinds:
            delete = ["list", "delete"] if settings.prune or each in remote else []
            # An apply that creates needs both verbs.
            yield Rule(each.group, [each.plural], ["get", "create", "patch", *delete])


def rules_to_follow(rules: Iterable[Rule]) -> list[Rule]:
    """The dispatcher's rules for watching whatever `rules` let an operator write."""
    return [
        Rule(rule.group, [name for name in rule.resources if "/" not in name], _WATCH)
        for rule in rules
        if {"create", "patch", "update", "*"} & set(rule.verbs)
    ]


def valid_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a name: use up to 63 of a-z, 0-9, '-' and '.'")
    return name


def must_be_alone(declaration: Declaration, name: str, peers: Sequence[Declaration]) -> None:
    """Refuses two declarations with one name. The queue goes by name, so one would never run."""
    if any(peer is not declaration and getattr(peer, "name", "") == name for peer in peers):
        raise PluginError(f"two operators or tasks are named {name}: give one another name")
