"""An administrator's session on a PostgreSQL server."""

import hashlib
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, LiteralString

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

MAX_NAME_BYTES = 63
HALF_DROPPED = -2  # the connection limit that an interrupted DROP DATABASE leaves
OLDEST_SERVER = 14  # the first with idle_session_timeout

# The idle timeouts are below the queue's lease of 15 s. So a frozen worker has lost its session,
# and its lock, before another is given its key, and can do nothing when it wakes.
_SETTINGS = {
    "idle_session_timeout": "10s",
    "idle_in_transaction_session_timeout": "10s",
    "lock_timeout": "20s",
    "statement_timeout": "50s",
    "search_path": "pg_catalog",
}
# A database's owner may have given it hostile defaults.
_SAFE = "-c search_path=pg_catalog -c role=none -c default_transaction_read_only=off"
_CONNECTION: dict[str, Any] = {
    "application_name": "xplane-admin",
    "client_encoding": "UTF8",  # in a SQL_ASCII database, text would otherwise arrive as bytes
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SECRET_KEYS = {
    "endpoint": "host",
    "port": "port",
    "username": "user",
    "password": "password",
    "database": "dbname",
    "sslmode": "sslmode",
}
_AFTER_THE_PASSWORD = (
    "is not permitted to log in",
    "permission denied for database",
    "too many connections for",
)


class ServerError(Exception):
    pass


def identifier(name: str) -> str:
    """`name` if it fits. PostgreSQL would silently cut a longer one, and two could then collide."""
    if "\0" in name:
        raise ServerError("a name cannot hold a NUL character")
    encoded = name.encode()
    if len(encoded) <= MAX_NAME_BYTES:
        return name
    suffix = hashlib.sha256(encoded).hexdigest()[:16]
    return f"{encoded[: MAX_NAME_BYTES - len(suffix) - 1].decode(errors='ignore')}-{suffix}"


def clause(text: LiteralString, *names: str, **values: object) -> sql.Composed:
    """SQL in which `{0}` is a quoted name, and `{word}` a quoted value or another clause."""
    return sql.SQL(text).format(*map(sql.Identifier, names), **values)


def address(credentials: Mapping[str, str]) -> dict[str, Any]:
    """Connection settings, from a Secret with separate keys or with one that holds a URL."""
    values = [value.strip() for value in credentials.values()]
    if len(values) == 1 and values[0].startswith(("postgres://", "postgresql://")):
        try:
            given = conninfo_to_dict(values[0])
        except psycopg.ProgrammingError:  # its text would quote the URL
            raise ServerError("the credentials are not a valid PostgreSQL URL") from None
    else:
        # `echo` and editors end a file with a newline, and kubectl puts that in the Secret.
        given = {to: credentials.get(key, "").rstrip("\r\n") for key, to in _SECRET_KEYS.items()}
    # Left to libpq, these would come from the worker's own environment and files.
    if missing := [
        k for k in ("endpoint", "username", "password") if not given.get(_SECRET_KEYS[k])
    ]:
        raise ServerError(f"the credentials lack {', '.join(missing)}")
    if "@" in str(given["host"]):  # the rest of a password, which every error would then quote
        raise ServerError('the host has an "@" in it: in a URL, write a password\'s "@" as %40')
    defaults = {"port": "5432", "dbname": "postgres", "sslmode": "prefer"}
    return _CONNECTION | defaults | {name: value for name, value in given.items() if value}


class Server:
    def __init__(self, address: Mapping[str, Any]) -> None:
        self._address = dict(address)
        self.database = str(self._address["dbname"])
        self.host = str(self._address["host"])
        self.port = str(self._address["port"])
        try:
            self._session = psycopg.connect(**self._address, autocommit=True, row_factory=dict_row)
        except psycopg.OperationalError as error:
            raise ServerError(f"{_cause(error)} (at {self.host}:{self.port})") from None
        self.major = self._session.info.server_version // 10_000
        self.version = self._session.info.parameter_status("server_version") or ""
        try:
            if self.major < OLDEST_SERVER:
                raise ServerError(f"PostgreSQL {self.version} is older than {OLDEST_SERVER}")
            self.rows(
                "SELECT pg_catalog.set_config(name, value, false)"
                " FROM unnest(%s::text[], %s::text[]) AS settings(name, value)",
                list(_SETTINGS),
                list(_SETTINGS.values()),
            )
        except BaseException:
            self.close()
            raise

    def enter(self, database: str) -> "Server":
        """A second session, on another database. The caller closes it."""
        return Server(self._address | {"dbname": database, "options": _SAFE})

    def close(self) -> None:
        self._session.close()

    def lock(self, name: str) -> None:
        """Holds a lock until the session ends. The session of a killed worker keeps it until its
        last statement is over, so the next pass sees that statement's result."""
        digest = hashlib.sha256(f"xplane-admin:{name}".encode()).digest()
        try:
            self.rows("SELECT pg_advisory_lock(%s)", int.from_bytes(digest[:8], signed=True))
        except psycopg.errors.LockNotAvailable:
            raise ServerError(f"another session is still working on {name}") from None

    def transaction(self) -> AbstractContextManager[object]:
        return self._session.transaction()

    def rows(self, query: LiteralString, *values: object) -> list[dict[str, Any]]:
        return self._session.execute(query, values).fetchall()

    def row(self, query: LiteralString, *values: object) -> dict[str, Any] | None:
        return self._session.execute(query, values).fetchone()

    def run(self, statement: LiteralString, *names: str, **values: object) -> None:
        """Runs DDL, which takes no parameters. The arguments are those of `clause`."""
        self._session.execute(clause(statement, *names, **values))

    def drop_owned(self, role: str, database: str) -> None:
        """In another database, whose owner may have given it hostile defaults."""
        there: dict[str, Any] = {"dbname": database, "options": f"{_SAFE} -c statement_timeout=5s"}
        with psycopg.connect(**self._address | there, autocommit=True) as session:
            session.execute(sql.SQL("DROP OWNED BY {}").format(sql.Identifier(role)))

    def verifier(self, role: str, password: str) -> str:
        """The password in hashed form, which keeps it out of the server's log."""
        hashed = self._session.pgconn.encrypt_password(password.encode(), role.encode(), None)
        return hashed.decode()

    def refusal(self, role: str, password: str, database: str) -> str:
        """Why signing in fails, or an empty string. Only a superuser could read the stored hash."""
        tenant: dict[str, Any] = {"user": role, "password": password, "dbname": database}
        try:
            psycopg.connect(**self._address | tenant).close()
        except psycopg.OperationalError as error:
            return _cause(error)
        return ""

    def accepts(self, role: str, password: str) -> bool | None:
        """Whether this is the role's password, or None if the server does not get to checking."""
        tenant: dict[str, Any] = {"user": role, "password": password}
        try:
            with psycopg.connect(**self._address | tenant) as session:
                return session.pgconn.used_password or None
        except psycopg.OperationalError as error:
            if "password authentication failed" in str(error):
                return False
            return any(refusal in str(error) for refusal in _AFTER_THE_PASSWORD) or None


def _cause(error: psycopg.OperationalError) -> str:
    """libpq's reason, without its preamble and hints."""
    return str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
