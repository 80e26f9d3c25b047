"""Hooks for tracing. A tracer returns a context manager for each span, which is entered when the
span starts and left when the span ends or raises."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, Literal, TypeAlias, get_args

import structlog

log = structlog.get_logger(__name__)

Name: TypeAlias = Literal[
    "reconciler.reconcile", "operator.run", "task.execution", "watcher.watch", "scheduler.binding"
]
Tracer: TypeAlias = Callable[[str, Mapping[str, str]], AbstractContextManager[Any]]

SPANS: tuple[str, ...] = get_args(Name)
"""The name of every span."""

_tracers: list[Tracer] = []


def add_tracer(tracer: Tracer) -> Callable[[], None]:
    """Calls `tracer(name, attributes)` for every span of this process, on the thread that does the
    work. A tracer can neither fail the work nor hide its exception. Returns a function that removes
    the tracer."""
    _tracers.append(tracer)
    return lambda: _tracers.remove(tracer)


@contextmanager
def span(name: Name, /, **attributes: str) -> Iterator[None]:
    with ExitStack() as stack:
        for tracer in tuple(_tracers):
            stack.enter_context(_harmless(tracer, name, attributes))
        yield


@contextmanager
def _harmless(tracer: Tracer, name: str, attributes: Mapping[str, str]) -> Iterator[None]:
    started = ExitStack()
    with _logged(name):
        started.enter_context(tracer(name, attributes))
    try:
        yield
    except BaseException as error:
        with _logged(name), suppress(type(error)):
            started.__exit__(type(error), error, error.__traceback__)
        raise
    with _logged(name):
        started.close()


@contextmanager
def _logged(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("a tracer failed", span=name, error=repr(error))
