"""The Celery task that makes a worker take keys from the queue.

A message carries no data, so losing a message loses no work.
"""

from celery import shared_task

from reconcilers.runtime.worker import QueueWorker

drainer: QueueWorker | None = None
"""Set by a worker whose controllers are switched on."""


@shared_task
def drain() -> None:
    if drainer:
        drainer.drain()
