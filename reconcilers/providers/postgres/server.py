"""An administrator's session on a PostgreSQL server."""

import hashlib
import ipaddress
import os
import re
import ssl
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import Any, LiteralString

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

AUTHORITY = "clusterCA"  # the credentials' key for a certificate to trust
MAX_NAME_BYTES = 63
HALF_DROPPED = -2  # the connection limit that an interrupted DROP DATABASE leaves
OLDEST_SERVER = 14  # the first with idle_session_timeout

# The idle timeouts are below the queue's lease of 15 s. So a frozen worker has lost its session,
# and its lock, before another is given its key, and can do nothing when it wakes.
SESSION_SETTINGS = {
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
_UNVERIFIED = re.compile("does not support SSL|certificate")
_AFTER_THE_PASSWORD = (
    "is not permitted to log in",
    "permission denied for database",
    "too many connections for",
)


class ServerError(Exception):
    pass


def identifier(name: str) -> str:
    """`name`, shortened with a hash if too long. PostgreSQL's truncation could make two collide."""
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
    settings = {"port": "5432", "dbname": "postgres"} | {k: v for k, v in given.items() if v}
    hosts = f"{settings['host']},{settings.get('hostaddr', '')}".split(",")
    is_local = all(_is_local(host) for host in hosts if host)
    settings.setdefault("sslmode", "prefer" if is_local else "verify-full")
    if settings["sslmode"] in ("verify-ca", "verify-full") and not _has_own_authorities():
        settings.setdefault("sslrootcert", system_authorities())
    return _CONNECTION | settings


def system_authorities() -> str:
    """The system's CA file. The libpq in psycopg's wheel does not know where that is."""
    return ssl.get_default_verify_paths().cafile or "system"


def _has_own_authorities() -> bool:
    """Whether the worker has CA certificates where libpq looks by default."""
    usual = Path(os.path.expanduser("~/.postgresql/root.crt"))  # noqa: PTH111 (it may have no home)
    return "PGSSLROOTCERT" in os.environ or usual.is_file()


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.startswith("/")


class Server:
    def __init__(self, address: Mapping[str, Any], authority: str = "") -> None:
        """`authority` is a PEM certificate to trust in place of any others."""
        self._address = dict(address)
        self.database = str(self._address["dbname"])
        self.user = str(self._address["user"])
        self.host = str(self._address["host"])
        self.port = str(self._address["port"])
        with ExitStack() as stack:
            if authority:
                file = stack.enter_context(tempfile.NamedTemporaryFile("w", suffix=".crt"))
                file.write(authority)
                file.flush()
                self._address["sslrootcert"] = file.name
            self._session = stack.enter_context(closing(self._connect()))
            self.major = self._session.info.server_version // 10_000
            self.version = self._session.info.parameter_status("server_version") or ""
            if self.major < OLDEST_SERVER:
                raise ServerError(f"PostgreSQL {self.version} is older than {OLDEST_SERVER}")
            self.rows(
                "SELECT pg_catalog.set_config(name, value, false)"
                " FROM unnest(%s::text[], %s::text[]) AS settings(name, value)",
                list(SESSION_SETTINGS),
                list(SESSION_SETTINGS.values()),
            )
            self._open = stack.pop_all()

    def _connect(self) -> psycopg.Connection[dict[str, Any]]:
        try:
            return psycopg.connect(**self._address, autocommit=True, row_factory=dict_row)
        except psycopg.OperationalError as error:
            cause = f"{_cause(error)} (at {self.host}:{self.port})"
            if self._address["sslmode"] == "verify-full" and _UNVERIFIED.search(cause):
                cause += (
                    f": the SSL mode is verify-full. Put the server's authority in {AUTHORITY} in"
                    " the credentials Secret, or choose another mode"
                )
            raise ServerError(cause) from None

    def connect_to(self, database: str) -> "Server":
        """A second session, on another database. The caller closes it."""
        return Server(self._address | {"dbname": database, "options": _SAFE})

    def close(self) -> None:
        self._open.close()

    def system_identifier(self) -> str | None:
        """The server's unique id, the same at any address. None if it cannot be read."""
        try:
            [row] = self.rows("SELECT system_identifier::text FROM pg_control_system()")
        except (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported):
            return None
        return str(row["system_identifier"])

    def lock(self, name: str) -> None:
        """Holds a lock until the session ends. The session of a killed worker keeps it until its
        last statement is over, so the next reconcile sees that statement's result."""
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
        """Runs DROP OWNED in another database, overriding any hostile defaults of its owner."""
        there: dict[str, Any] = {"dbname": database, "options": f"{_SAFE} -c statement_timeout=5s"}
        with psycopg.connect(**self._address | there, autocommit=True) as session:
            session.execute(clause("DROP OWNED BY {0}", role))

    def hash_password(self, role: str, password: str) -> str:
        """The password in hashed form, which keeps it out of the server's log."""
        hashed = self._session.pgconn.encrypt_password(password.encode(), role.encode(), None)
        return hashed.decode()

    def sign_in_error(self, role: str, password: str, database: str) -> str:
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
