"""What an `Operator` declared, and what follows from that for one object."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from itertools import takewhile
from typing import Generic, TypeVar

from reconcilers.operators.context import Action
from reconcilers.operators.descendants import OwnedResourceSpec
from reconcilers.operators.steps import Finalizer, Pipeline, SkipObserved
from reconcilers.resource import meta
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.selectors import Selector

S = TypeVar("S")


@dataclass(frozen=True)
class OperatorSettings(Generic[S]):
    """What an `Operator` declared. `spec` is None for a kind that is not the operator's own."""

    name: str
    kind: Kind
    spec: type[S] | None
    steps: Pipeline[S]
    _: KW_ONLY
    owned_kinds: OwnedResourceSpec
    prune: bool
    assume_ready: bool
    labels: Selector
    finalize_unselected: bool
    resync: Callable[[Object], float]

    def __post_init__(self) -> None:
        if len({each.id for each in self.finalizers}) < len(self.finalizers):
            raise ValueError(f"{self.name}: two finalizers have the same id")

    @property
    def finalizers(self) -> list[Finalizer[S]]:
        return [step for step in self.steps if isinstance(step, Finalizer)]

    @property
    def skip(self) -> SkipObserved | None:
        return next((step for step in self.steps if isinstance(step, SkipObserved)), None)

    @property
    def first_finalizers(self) -> list[str]:
        """The ids that every new object gets before any of the operator's code runs."""
        return [each.id for each in takewhile(lambda each: each.when is True, self.finalizers)]

    def is_new(self, obj: Object) -> bool:
        """Whether a reconcile would begin by making `first_finalizers` the object's only ones."""
        is_held = meta.finalizers(obj) or meta.is_paused(obj) or meta.is_deleting(obj)
        return not is_held and bool(self.first_finalizers) and self.selects(obj)

    def selects(self, obj: Object) -> bool:
        return self.labels.matches(meta.labels(obj))

    def action(self, obj: Object) -> Action:
        # An object that loses the labels leaves the watch, so this is the last chance to clean up.
        if meta.is_deleting(obj) or not self.selects(obj):
            return Action.DELETE
        generation = obj["metadata"].get("generation")
        if generation is None or not (self.spec or self.skip):
            return Action.RECONCILE
        observed = (self.skip or SkipObserved()).observed(obj)
        if observed is None:
            return Action.ADD
        return Action.RECONCILE if observed == generation else Action.MODIFY
