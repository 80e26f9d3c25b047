import time

import pytest


def eventually(check, timeout=30.0, *, interval=0.05, ignoring=()):
    """Calls `check` until it returns something true, and returns that.

    A failed assertion, or one of the exceptions in `ignoring`, means "not yet", and is raised once
    the time is up. None is not true: a check that only asserts must end with `return True`.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while True:
        last_try = time.monotonic() > deadline
        try:
            result = check()
        except (AssertionError, *ignoring):
            if last_try:
                raise
        else:
            if result:
                return result
            if last_try:
                pytest.fail(f"still {result!r} after {timeout:g} s")
        time.sleep(interval)
