"""A PostgreSQL server whose data is in the state folder."""

import os
import shutil
import signal
import stat
import sys
import tempfile
from pathlib import Path

import psycopg
from psycopg import sql

from xplane_admin.sandbox import orphans
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.supervisor import Supervisor

SUPERUSER = "postgres"
ADMIN = "xplane_provider"
_NOBODY = 65534


class Postgres:
    """A server that listens on loopback TCP only, and requires a password of every client."""

    def __init__(self, supervisor: Supervisor, programs: Path, name: str) -> None:
        self.name = name
        self.psql = programs / "psql"
        self.port = supervisor.state.port(name)
        self._supervisor = supervisor
        self._state = supervisor.state
        self._programs = programs
        self._data = self._state.folder / name
        self._user = _NOBODY if os.geteuid() == 0 else None  # it refuses to run as root

    @property
    def superuser_url(self) -> str:
        return self.url(SUPERUSER, "postgres")

    @property
    def admin_url(self) -> str:
        return self.url(ADMIN, "postgres")

    def password(self, role: str) -> str:
        return self._state.secret(f"{self.name}/{role}")

    def url(self, role: str, database: str) -> str:
        return f"postgresql://{role}:{self.password(role)}@{HOST}:{self.port}/{database}"

    def start(self, *settings: str) -> None:
        if self._user is not None:
            _check_usable_by_nobody(self._programs)
        if not self._data.exists():
            self._initialise()
        mark = orphans.mark(self._state.folder, self.name)
        self._supervisor.start(
            Program(
                self.name,
                [
                    self._programs / "postgres",
                    *("-D", self._path_for_server(self._data)),
                    f"--listen_addresses={HOST}",
                    f"--port={self.port}",
                    "--unix_socket_directories=",
                    "--max_connections=200",
                    "--log_min_error_statement=panic",  # a failed statement may hold a password
                    orphans.POSTGRES_OPTION + mark,
                    *(f"--{setting}" for setting in settings),
                ],
                folder=self._data,
                user=self._user,
                is_ready=self._is_ready,
                # The file is stale by then, and another process may have reused its process id.
                before_start=lambda: (self._data / "postmaster.pid").unlink(missing_ok=True),
                stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave
                stop_seconds=20,
                stop_order=2,
            )
        )

    def ensure_admin(self) -> None:
        """Creates an admin role that is not a superuser, as a cloud's PostgreSQL provides."""
        self._ensure_role(ADMIN, "CREATEDB CREATEROLE")

    def ensure_database(self, name: str) -> str:
        """Creates a missing database and an owner of the same name. Returns the owner's URL."""
        self._ensure_role(name, "")
        with self.connect() as connection:
            if not connection.execute(
                "SELECT FROM pg_database WHERE datname = %s", [name]
            ).rowcount:
                create = sql.SQL("CREATE DATABASE {0} OWNER {0}").format(sql.Identifier(name))
                connection.execute(create)
        return self.url(name, name)

    def connect(self) -> psycopg.Connection:
        """A superuser's connection."""
        return psycopg.connect(self.superuser_url, autocommit=True, connect_timeout=5)

    def _ensure_role(self, name: str, rights: str) -> None:
        with self.connect() as connection:
            known = connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [name]).rowcount
            connection.execute(
                sql.SQL("{} ROLE {} LOGIN {} PASSWORD {}").format(
                    sql.SQL("ALTER" if known else "CREATE"),
                    sql.Identifier(name),
                    sql.SQL(rights),
                    self.password(name),
                )
            )

    def _initialise(self) -> None:
        # Built under another name, so that an interrupted start leaves no half-made server.
        draft = self._data.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        initdb = Program(
            f"{self.name}-initdb",
            [
                self._programs / "initdb",
                *("-D", self._path_for_server(draft)),
                f"--username={SUPERUSER}",
                "--pwfile=/dev/stdin",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--locale-provider=builtin",
                "--builtin-locale=C.UTF-8",
                "--no-sync",
            ],
            folder=draft,
            user=self._user,
        )
        with tempfile.TemporaryFile(dir=self._state.folder) as password:
            password.write(self.password(SUPERUSER).encode())
            password.seek(0)
            if self._user is not None:
                os.chown(draft, self._user, self._user)
                os.chown(password.fileno(), self._user, self._user)
            self._supervisor.run(initdb, stdin=password)
        draft.rename(self._data)

    def _path_for_server(self, data: Path) -> str:
        # The user `nobody` cannot traverse the private state folder. The server starts in `data`
        # before dropping root, and /proc/self/cwd reaches that folder without a traversal.
        return str(data) if self._user is None else "/proc/self/cwd"

    def _is_ready(self) -> bool:
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True


def _check_usable_by_nobody(programs: Path) -> None:
    if sys.platform != "linux":
        raise SandboxError("PostgreSQL does not run as root here: run this as an ordinary user")
    for folder in programs.parents:
        if not folder.stat().st_mode & stat.S_IXOTH:
            raise SandboxError(
                f"PostgreSQL runs as nobody, who cannot reach its programs through {folder}:"
                " set XPLANE_CACHE_DIR to a folder outside it"
            )
