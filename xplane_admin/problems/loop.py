"""The thread that runs the evaluator, in each worker and in each process of `web`."""

import threading
import time
from datetime import timedelta

import structlog
from django.db import DatabaseError, InterfaceError, connection

from xplane_admin.problems import evaluator, hooks

log = structlog.get_logger(__name__)

EVERY = 2.0


def start(role: str) -> None:
    """Starts the thread. A process that forks must call this afterwards."""
    threading.Thread(target=_run, args=[role], name="problems", daemon=True).start()


def _run(role: str) -> None:
    failure: type[Exception] | None = None
    while True:
        time.sleep(EVERY)
        failure = step(role, failure)


def step(role: str, failure: type[Exception] | None = None) -> type[Exception] | None:
    """Runs the evaluator once, and returns how it failed. A repeated `failure` is not logged.

    The processes of one role share the runs, so more processes do not make more work.
    """
    try:
        try:
            is_early = evaluator.has_just_run(role, timedelta(seconds=EVERY))
            if not is_early and evaluator.tick(role):
                hooks.after_commit(has_worker=role == evaluator.WORKER)
        finally:
            connection.close()  # back to the pool, which replaces a broken connection
    except Exception as error:
        if type(error) is not failure and isinstance(error, DatabaseError | InterfaceError):
            log.warning("cannot store problems", error=str(error).partition("\n")[0])
        elif type(error) is not failure:
            log.exception("cannot evaluate problems")
        return type(error)
    if failure:
        log.info("storing problems again")
    return None
