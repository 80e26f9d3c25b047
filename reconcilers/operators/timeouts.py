"""The `timeout` of an operator or a task."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from reconcilers.runtime import interruption
from reconcilers.runtime.controller import ReconcileContext
from reconcilers.runtime.interruption import TimeLimitError
from reconcilers.telemetry import metrics

T = TypeVar("T")

REPORT_TIME = 15.0
"""Extra seconds after the timeout, in which the reconcile reports that it timed out."""


def limited(
    work: Callable[[ReconcileContext], T],
    context: ReconcileContext,
    seconds: float,
    *,
    what: str,
    name: str,
) -> T:
    """Calls `work`, and raises `TimeLimitError` after `seconds`. `name` is the controller's."""
    end = time.monotonic() + seconds
    too_slow = TimeLimitError(f"{what} did not finish within {seconds:g} s, and was stopped")
    try:
        call = partial(work, context.until(end))
        return interruption.call(call, until=end, or_raise=too_slow, extra=context.waiting.seconds)
    except TimeLimitError:
        metrics.TIMEOUTS.add(name)
        raise
