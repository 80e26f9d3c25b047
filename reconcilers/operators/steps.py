"""Pipelines and the built-in steps. A step is any function that takes a context."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from reconcilers.operators import kinds
from reconcilers.operators.context import Action, Context
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig
from reconcilers.runtime import lifecycle

S = TypeVar("S")

Step: TypeAlias = Callable[[Context[S]], object]

_FINALIZER = re.compile(r"[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[^\W_]([-.\w]{0,61}[^\W_])?", re.ASCII)


class Pipeline(Generic[S]):
    """Steps that run in order until one halts. It is a step itself."""

    def __init__(self, *steps: Step[S]) -> None:
        for step in steps:
            must_take_a_context(step)
        self._steps = steps

    def __call__(self, ctx: Context[S]) -> None:
        for step in self._steps:
            if ctx.halted:
                return
            step(ctx)

    def __iter__(self) -> Iterator[Step[S]]:
        """Yields every step, including those of nested pipelines."""
        for step in self._steps:
            yield from step if isinstance(step, Pipeline) else [step]


@dataclass(frozen=True)
class Finalizer(Generic[S]):
    """Holds a deleted object until `cleanup` has succeeded.

    The id is stored before the first step runs, wherever the finalizer is listed, so a deletion
    cannot leave anything behind. A cleanup that calls `requeue_after` is not finished yet.
    """

    id: str
    cleanup: Step[S]
    _: KW_ONLY
    when: bool | Callable[[Context[S]], bool] = True
    """Whether the id belongs on the object."""

    def __post_init__(self) -> None:
        if not _FINALIZER.fullmatch(self.id):
            raise ValueError(f"the finalizer {self.id!r} is not of the form example.org/name")
        must_take_a_context(self.cleanup)
        if not isinstance(self.when, bool):
            must_take_a_context(self.when)

    def __call__(self, ctx: Context[S]) -> None:
        """Does nothing: the id is added before the steps, and `cleanup` runs on deletion."""

    def belongs(self, ctx: Context[S]) -> bool:
        return self.when if isinstance(self.when, bool) else bool(self.when(ctx))


@dataclass(frozen=True, kw_only=True)
class SkipObserved:
    """Halts these actions once the object's generation has been through every step.

    A new reconcile request, a deletion and the retry of a failed reconcile are never halted.
    """

    actions: Collection[Action] = (Action.ADD, Action.MODIFY)
    path: str = f"status.{kinds.OBSERVED}"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"status(\.\w+)+", self.path):
            raise ValueError(f"SkipObserved: {self.path!r} is not a field under status")
        if unknown := set(self.actions) - set(Action):
            raise ValueError(f"SkipObserved: no action is named {', '.join(sorted(unknown))}")

    def __call__(self, ctx: Context[Any]) -> None:
        if ctx.action in self.actions and self.is_observed(ctx.object):
            ctx.halt()
        elif generation := ctx.object["metadata"].get("generation"):
            *parents, leaf = self.path.split(".")[1:]
            node = staged = ctx.status
            for parent in parents:
                node = node.setdefault(parent, {})
            node[leaf] = generation
            ctx.set_status(staged)

    def observed(self, obj: Object) -> Any:
        return dig(obj, *self.path.split("."))

    def is_observed(self, obj: Object) -> bool:
        generation = obj["metadata"].get("generation")
        return (
            generation is not None
            and generation == self.observed(obj)
            and not meta.is_deleting(obj)
            and not lifecycle.new_request(obj)
            and conditions.find(obj, conditions.SYNCED).get("status") != "False"
        )


def must_take_a_context(step: Callable[..., object]) -> None:
    name = getattr(step, "__name__", repr(step))
    if isinstance(step, type):
        raise TypeError(f"{name} is a class: a step would be {name}(...)")
    # Calling such a function runs none of its body, so the step would seem to succeed.
    lazy = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(test(step) for test in lazy):
        raise TypeError(f"{name} must be a plain function, with no async or yield")
    try:
        inspect.signature(step).bind(None)
    except TypeError:
        raise TypeError(f"{name} must be a function of one argument, the context") from None
