"""Time limits for plug-in code that has to run in the worker's own process.

Python cannot kill a thread, but it can raise an exception in one. A thread that is blocked in C
gets the exception only when the call returns, and then runs nothing but its own clean-up. The
worker does not have to wait for the thread.
"""

import contextvars
import ctypes
import os
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeAlias, TypeVar

from reconcilers.runtime import processes
from reconcilers.runtime.controller import ReconcileExpiredError

T = TypeVar("T")

CLEAN_UP_TIME = 1.0
"""Seconds for which an interrupted thread's `finally` clauses are waited for."""

_interrupted: weakref.WeakSet[threading.Thread] = weakref.WeakSet()
_lock = threading.Lock()
_kept = threading.local()

_Call: TypeAlias = tuple[Callable[[], object], Future[Any]]


class Interrupted(BaseException):
    """Raised in a thread whose time is up. `except Exception` does not catch it."""


class TimeLimitError(ReconcileExpiredError):
    """Plug-in code was interrupted. The text is one line, fit for a user."""


class PluginThread:
    """A thread that runs plug-in code, one call after another, and can be interrupted.

    Starting a thread for each reconcile is a large part of a short one's CPU time. So a caller's
    thread keeps its last `PluginThread` for its next reconcile, and the two end together.
    """

    def __init__(self) -> None:
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        self.thread = threading.Thread(target=_serve, args=[self._calls], daemon=True)
        self.thread.start()
        self._end = weakref.finalize(self, self._calls.put, None)

    @classmethod
    def take(cls) -> "PluginThread":
        kept: PluginThread | None = vars(_kept).pop("thread", None)
        return kept if kept and kept.thread.is_alive() else cls()

    def submit(self, function: Callable[[], T]) -> Future[T]:
        result: Future[T] = Future()
        self._calls.put((partial(contextvars.copy_context().run, function), result))
        return result

    def keep(self) -> None:
        """Call it once every call has returned. A thread that left a program running is not kept,
        or a later reconcile's timeout would kill that program."""
        if not processes.has_children(self.thread.native_id):
            _kept.thread = self

    def interrupt(self) -> None:
        """Interrupts the present call. The thread ends after the calls that were submitted."""
        _interrupt(self.thread, self._end)


def _serve(calls: SimpleQueue[_Call | None]) -> None:
    with suppress(Interrupted):
        while queued := calls.get():
            _run(*queued)
            del queued  # or an idle thread would keep its last reconcile in memory


def _run(function: Callable[[], object], result: Future[Any]) -> None:
    try:
        result.set_result(function())
    except BaseException as error:
        if not result.done():
            result.set_exception(error)


def call(
    function: Callable[[], T],
    *,
    until: float,
    or_raise: TimeLimitError,
    extra: Callable[[], float] = lambda: 0.0,
) -> T:
    """Calls `function` on another thread, and interrupts that at `until` on the monotonic clock,
    plus `extra` seconds, which may grow meanwhile."""
    thread = PluginThread.take()
    result = thread.submit(function)
    while not result.done() and (left := until + extra() - time.monotonic()) > 0:
        wait([result], min(left, threading.TIMEOUT_MAX))
    # Even if the call has just ended: it most likely gave up silently at the same deadline.
    if time.monotonic() >= until + extra():
        thread.interrupt()
        raise or_raise
    thread.keep()
    return result.result()


def _interrupt(thread: threading.Thread, end: Callable[[], object]) -> None:
    """Raises `Interrupted` in the thread, and kills the processes that it started."""
    # List the processes first: once the thread kills its child, the grandchildren cannot be found.
    started = processes.descendants(os.getpid(), thread.native_id)
    if thread.is_alive():
        _raise_in(thread)
        _clear_pending_flag()
    end()
    # Kill after interrupting, or the thread would treat a killed program as finished and go on.
    processes.kill([*started, *processes.descendants(os.getpid(), thread.native_id)])
    with _lock:
        _interrupted.add(thread)
    thread.join(CLEAN_UP_TIME)


def blocked_threads() -> int:
    """How many interrupted threads have yet to end."""
    with _lock:
        return sum(thread.is_alive() for thread in _interrupted)


def _raise_in(thread: threading.Thread) -> None:
    ident = ctypes.c_ulong(thread.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(Interrupted))


def _clear_pending_flag() -> None:
    """Raises and catches `Interrupted` in this thread, to clear the interpreter's pending flag.

    Before Python 3.13, that flag makes all threads check for such an exception until some thread
    has received one, which a blocked thread may never do. The blocked thread sets the flag again
    when it wakes.
    """
    with suppress(Interrupted):
        _raise_in(threading.current_thread())
        while True:
            pass
