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
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from reconcilers.runtime import processes
from reconcilers.runtime.controller import ReconcileExpiredError

T = TypeVar("T")

CLEAN_UP_TIME = 1.0
"""Seconds for which an interrupted thread's `finally` clauses are waited for."""

_interrupted: weakref.WeakSet[threading.Thread] = weakref.WeakSet()
_lock = threading.Lock()


class Interrupted(BaseException):
    """Raised in a thread whose time is up. `except Exception` does not catch it."""


class TimeLimitError(ReconcileExpiredError):
    """Plug-in code was interrupted. The text is one line, fit for a user."""


def call(function: Callable[[], T], *, until: float, or_raise: TimeLimitError) -> T:
    """Calls `function` on a new thread, which is interrupted at `until` on the monotonic clock."""
    result: Future[T] = Future()

    def work() -> None:
        with suppress(Interrupted):
            try:
                result.set_result(function())
            except BaseException as error:
                result.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True)
    thread.start()
    while thread.is_alive() and (left := until - time.monotonic()) > 0:
        thread.join(min(left, threading.TIMEOUT_MAX))
    # Even if the thread has just ended: it most likely gave up silently at the same deadline.
    if time.monotonic() >= until:
        interrupt(thread)
        raise or_raise
    return result.result()


def interrupt(thread: threading.Thread) -> None:
    """Raises `Interrupted` in the thread, and kills the processes that it started."""
    # List the processes first: once the thread kills its child, the grandchildren cannot be found.
    started = processes.descendants(os.getpid(), thread.native_id)
    if thread.is_alive():
        _raise_in(thread)
        _clear_pending_flag()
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
