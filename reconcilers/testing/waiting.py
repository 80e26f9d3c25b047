"""Waiting on a condition, in place of a sleep."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def eventually(
    check: Callable[[], T | None],
    timeout: float = 30.0,
    *,
    interval: float = 0.05,
    ignoring: Sequence[type[Exception]] = (),
) -> T:
    """Calls `check` until it returns something true, and returns that.

    A failed assertion, or one of the exceptions in `ignoring`, means "not yet", and is raised once
    the time is up. None is not true: a check that only asserts must end with `return True`.
    """
    __tracebackhide__ = True
    not_yet: tuple[type[Exception], ...] = (AssertionError, *ignoring)
    deadline = time.monotonic() + timeout
    while True:
        last_try = time.monotonic() > deadline
        try:
            if result := check():
                return result
            raise AssertionError(f"still {result!r} after {timeout:g} s")
        except not_yet:
            if last_try:
                raise
        time.sleep(interval)
