"""A Redis server whose data is in the state folder."""

from pathlib import Path

import redis

from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.state import write_private
from xplane_admin.sandbox.supervisor import Supervisor

DATABASES = 64


class Redis:
    name = "redis"

    def __init__(self, supervisor: Supervisor, programs: Path) -> None:
        self.port = supervisor.state.port(self.name)
        self._supervisor = supervisor
        self._programs = programs
        self._password = supervisor.state.secret(self.name)

    def url(self, database: int = 0) -> str:
        return f"redis://:{self._password}@{HOST}:{self.port}/{database}"

    def start(self) -> None:
        folder = self._supervisor.state.subfolder(self.name)
        settings = [
            f"bind {HOST}",
            f"port {self.port}",
            f"requirepass {self._password}",
            f"databases {DATABASES}",
            "set-proc-title no",  # a title would overwrite the mark in its environment
            # In effect, saves only at a clean shutdown. After a crash the queue must be empty,
            # so that the dispatcher refills it. An old snapshot would hide the loss.
            "save 2000000000 1",
        ]
        write_private(folder / "redis.conf", "\n".join(settings) + "\n")
        self._snapshot = folder / "dump.rdb"
        self._supervisor.start(
            Program(
                self.name,
                [self._programs / "redis-server", "./redis.conf"],
                folder=folder,
                is_ready=self._is_ready,
                stop_order=2,
            )
        )

    def _is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url(), socket_timeout=2) as client:
                client.ping()
        except redis.RedisError:
            return False
        self._snapshot.unlink(missing_ok=True)  # loaded now, and out of date from here on
        return True
