"""A Celery pool with threads of their own for actions, so that neither work holds up the other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.concurrency.base import apply_target
from celery.concurrency.thread import ApplyResult, TaskPool
from django.conf import settings


class Pool(TaskPool):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._actions = ThreadPoolExecutor(settings.XPLANE_ACTION_SLOTS, "action")

    def on_apply(
        self,
        target: Callable[..., Any],
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
        callback: Callable[..., Any] | None = None,
        accept_callback: Callable[..., Any] | None = None,
        **_: Any,
    ) -> ApplyResult:
        is_action = args is not None and args[0].startswith("xplane_admin.actions.")
        executor = self._actions if is_action else self.executor
        return ApplyResult(
            executor.submit(apply_target, target, args, kwargs, callback, accept_callback)
        )

    def on_stop(self) -> None:
        self._actions.shutdown(cancel_futures=True)
        super().on_stop()
