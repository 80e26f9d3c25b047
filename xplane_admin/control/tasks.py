"""The Celery task that makes a worker take keys from the queue.

A message carries no data, so losing a message loses no work.
"""

from celery import shared_task

from reconcilers.runtime.worker import QueueWorker

queue_worker: QueueWorker | None = None
"""Set by a worker whose controllers are switched on."""


@shared_task
def drain() -> None:
    if queue_worker:
        queue_worker.drain()
