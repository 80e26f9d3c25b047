"""Intercepts each write of a reconcile, to the cluster or to PostgreSQL, and fails at one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias, cast
from unittest import mock

import psycopg
from psycopg import sql

from reconcilers.kube.client import Client
from reconcilers.kube.errors import UnreachableError
from reconcilers.kube.transport import Transport
from reconcilers.providers.postgres.server import Server

When: TypeAlias = Literal["before", "after"]
Hook: TypeAlias = Callable[[When, str], None]
"""Is told of each write twice. "After" comes whether the server took the write or refused it."""

_READ = re.compile(r"\s*(SELECT|WITH)\b(?! pg_terminate_backend)")
_statement_hook: ContextVar[Hook] = ContextVar("hook")


class Killed(BaseException):
    """As with a real kill, no handler gets to tidy up."""


class _ReplyLostError(Exception):
    """Each interceptor turns this into the error that its library gives for a cut connection."""


class Fault(StrEnum):
    BEFORE = "a crash before"
    AFTER = "a crash after"
    LOST = "a lost reply to"
    ABANDONED = "a deletion that follows a crash after"


class Write(NamedTuple):
    """One write. It is the same in every run, as `what` holds no generated name."""

    phase: str
    kind: str
    what: str
    nth: int

    def __str__(self) -> str:
        return f"{self.kind}'s {self.what} (number {self.nth} in the {self.phase})"


@dataclass
class Injector:
    """Records the writes of one create and delete, and fails once at each of its targets."""

    fault: Fault
    targets: set[Write]
    writes: list[Write] = field(default_factory=list)
    _counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def hook(self, phase: str, kind: str, describe: Callable[[str], str]) -> Hook:
        """The hook for one reconcile."""
        is_dead = False

        def on_write(when: When, text: str) -> None:
            nonlocal is_dead
            if is_dead:
                raise Killed
            # No reconcile reads an event, so a crash at one is a crash after the write before it.
            if "/events" in text:
                if (when, self.fault) == ("after", Fault.LOST):
                    raise _ReplyLostError
                return
            if when == "before":
                same = phase, kind, describe(text)
                self._counts[same] += 1
                self.writes.append(Write(*same, self._counts[same]))
            is_time = (when == "before") == (self.fault is Fault.BEFORE)
            if is_time and self.writes[-1] in self.targets:
                self.targets.remove(self.writes[-1])
                is_dead = self.fault is not Fault.LOST
                raise Killed if is_dead else _ReplyLostError

        return on_write


class _HookedTransport:
    def __init__(self, transport: Transport, hook: Hook) -> None:
        self._transport, self._hook = transport, hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def send(self, method: str, path: str, **options: Any) -> Any:
        if method == "GET" or "dryRun" in options["query"]:
            return self._transport.send(method, path, **options)
        try:
            with _around(self._hook, f"{method} {path}"):
                return self._transport.send(method, path, **options)
        except _ReplyLostError:
            raise UnreachableError("the connection was cut") from None


def intercepted(client: Client, hook: Hook) -> Client:
    """A client on the same, real connections, which tells `hook` of each write."""
    return replace(client, transport=cast(Transport, _HookedTransport(client.transport, hook)))


@contextmanager
def reporting_statements(hook: Hook) -> Iterator[None]:
    """Tells `hook` of this thread's SQL, and its providers'. Needs `intercepting_postgres`."""
    token = _statement_hook.set(hook)
    try:
        yield
    finally:
        _statement_hook.reset(token)


@contextmanager
def intercepting_postgres() -> Iterator[None]:
    real_execute, real_transaction = psycopg.Connection.execute, Server.transaction

    def execute(session: psycopg.Connection, query: Any, *values: Any, **options: Any) -> Any:
        text = query.as_string(session) if isinstance(query, sql.Composable) else query
        if _READ.match(text):
            return real_execute(session, query, *values, **options)
        with _statement(session, text):
            return real_execute(session, query, *values, **options)

    @contextmanager
    def transaction(server: Server) -> Iterator[None]:
        # A kill before the commit must still be inside the transaction, and one after it outside.
        with _cutting(server._session):
            with real_transaction(server):
                yield
                _call_hook("before", "COMMIT")
            _call_hook("after", "COMMIT")

    with (
        mock.patch.object(psycopg.Connection, "execute", execute),
        mock.patch.object(Server, "transaction", transaction),
    ):
        yield


def _call_hook(when: When, text: str) -> None:
    if hook := _statement_hook.get(None):
        hook(when, text)


@contextmanager
def _statement(session: psycopg.Connection, text: str) -> Iterator[None]:
    with _cutting(session), _around(_call_hook, text):
        yield


@contextmanager
def _cutting(session: psycopg.Connection[Any]) -> Iterator[None]:
    """With no ROLLBACK: what becomes of an open transaction is up to the server."""
    try:
        yield
    except Killed:
        session.pgconn.finish()
        raise
    except _ReplyLostError:
        session.pgconn.finish()
        raise psycopg.OperationalError("the connection was cut") from None


@contextmanager
def _around(hook: Hook, text: str) -> Iterator[None]:
    hook("before", text)
    try:
        yield
    finally:
        hook("after", text)
