"""The one Celery task behind all reconciling. Its messages are empty, so any may be lost."""

from celery import shared_task

from reconcilers.runtime.worker import QueueWorker

drainer: QueueWorker | None = None
"""Set by a worker whose controllers are switched on."""


@shared_task
def drain() -> None:
    if drainer:
        drainer.drain()
