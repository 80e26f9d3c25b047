"""Time limits for plug-in code that has to run in the worker's own process.

Python cannot kill a thread, but it can raise an exception in one. A thread that is blocked in C
meets that exception only when the call returns, and so runs nothing more than its own clean-up.
Either way the worker need not wait for it.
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
from reconcilers.runtime.controller import PassExpiredError

T = TypeVar("T")

CLEAN_UP_TIME = 1.0
"""Seconds for which an interrupted thread's `finally` clauses are waited for."""

_interrupted: weakref.WeakSet[threading.Thread] = weakref.WeakSet()
_lock = threading.Lock()


class Interrupted(BaseException):
    """Raised in a thread whose time is up. `except Exception` does not catch it."""


class TimeLimitError(PassExpiredError):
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
    # Even if it has just ended: then it most likely gave up at the same deadline, and silently.
    if time.monotonic() >= until:
        interrupt(thread)
        raise or_raise
    return result.result()


def interrupt(thread: threading.Thread) -> None:
    """Raises `Interrupted` in the thread, and kills the processes that it started."""
    # Listed first: once the thread has killed its own child, that one's children cannot be found.
    started = processes.descendants(os.getpid(), thread.native_id)
    if thread.is_alive():
        _raise_in(thread)
        _take_one_ourselves()
    # Killed second, or the thread would take a program's end for an answer, and go on.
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


def _take_one_ourselves() -> None:
    """Before Python 3.13, one flag makes all threads look for such an exception until some thread
    has taken one, which a blocked thread may never do. It sets the flag again when it wakes."""
    with suppress(Interrupted):
        _raise_in(threading.current_thread())
        while True:
            pass
