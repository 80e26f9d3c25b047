"""Notices within seconds that PostgreSQL has stopped answering, and ends the waits for it.

A frozen server still acknowledges packets, so no TCP timeout fires, and it cannot enforce its own
`statement_timeout`. A time limit of ours on every query would also end those that are only slow.
So a thread asks the server once a second, and a query is given up only when that fails too.

Only `web` starts the thread. Elsewhere, as in a long migration, queries wait as long as they take.
"""

import threading
import time
from typing import Any, TypeVar

import psycopg
import structlog
from psycopg.abc import PQGen
from psycopg_pool import ConnectionPool

log = structlog.get_logger(__name__)

T = TypeVar("T")

_ASK_EVERY = 1.0
_CHECK_SECONDS = 2.0
_CHECKOUT_SECONDS = 3.0
_GRACE_SECONDS = 0.5  # for a query that began just before the server came back
_POLL_SECONDS = 0.1

_running = threading.Event()
_down = threading.Event()


def start(pool: ConnectionPool[Any]) -> None:
    _running.set()
    threading.Thread(target=_monitor, args=[pool], name="database monitor", daemon=True).start()


def is_down() -> bool:
    return _down.is_set()


def _monitor(pool: ConnectionPool[Any]) -> None:
    pool.open()
    while not pool.closed:
        try:
            pool.putconn(pool.getconn(_CHECKOUT_SECONDS))  # the pool checks what it hands out
        except psycopg.Error:
            if not _down.is_set():
                log.warning("PostgreSQL is not answering")
            _down.set()
            pool.check()  # left alone, the pool would find its dead connections one at a time
        else:
            if _down.is_set():
                log.info("PostgreSQL is answering again")
            _down.clear()
            time.sleep(_ASK_EVERY)


class _NoAnswerError(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[Any]):
    """A pooled connection that gives up a query when the server has stopped answering."""

    _is_checking = False

    def execute(self, query: Any, *args: Any, **options: Any) -> psycopg.Cursor[Any]:
        self._is_checking = query == ""  # the pool's check, which a live server answers at once
        try:
            return super().execute(query, *args, **options)
        finally:
            self._is_checking = False

    def wait(self, gen: PQGen[T], interval: float = _POLL_SECONDS, *args: Any, **options: Any) -> T:
        if not _running.is_set():
            return super().wait(gen, interval, *args, **options)
        try:
            return super().wait(self._while_answered(gen, interval), interval, *args, **options)
        except _NoAnswerError:
            self.pgconn.finish()  # a late answer must not reach the next query
            raise

    def _while_answered(self, operation: PQGen[T], interval: float) -> PQGen[T]:
        """Runs `operation`, and raises `_NoAnswerError` if the server stops answering.

        Silence is counted in empty polls and not by the clock, so that a pause of this process is
        never blamed on the server.
        """
        silent = 0.0
        try:
            wanted = next(operation)
            while True:
                ready = yield wanted
                silent = 0.0 if ready else silent + interval
                check_failed = self._is_checking and silent >= _CHECK_SECONDS
                if check_failed or (silent >= _GRACE_SECONDS and is_down()):
                    raise _NoAnswerError("the server does not answer")
                wanted = operation.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result
