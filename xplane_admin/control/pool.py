"""A Celery pool with separate threads for actions, so actions and reconciles never share a slot."""

from typing import Any

from celery.concurrency.thread import TaskPool
from django.conf import settings


class Pool(TaskPool):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._actions = TaskPool(settings.XPLANE_ACTION_SLOTS)

    def on_apply(self, target: Any, args: Any = None, *more: Any, **options: Any) -> Any:
        is_action = args[0].startswith("xplane_admin.actions.")
        apply = self._actions.on_apply if is_action else super().on_apply
        return apply(target, args, *more, **options)

    def on_stop(self) -> None:
        self._actions.on_stop()
        super().on_stop()
