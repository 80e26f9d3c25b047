"""The console's own PostgreSQL and Redis."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from xplane_admin.sandbox.postgres import Postgres
from xplane_admin.sandbox.redis import Redis
from xplane_admin.sandbox.supervisor import Supervisor

DATABASE = "xplane_admin"


@dataclass(frozen=True)
class Storage:
    supervisor: Supervisor
    postgres: Postgres
    redis: Redis

    @classmethod
    def start(cls, supervisor: Supervisor, programs: Path) -> Self:
        postgres, redis = Postgres(supervisor, programs, "postgres"), Redis(supervisor, programs)
        redis.start()
        postgres.start()
        return cls(supervisor, postgres, redis)

    def settings(self) -> dict[str, str]:
        """Waits for both servers, and returns the variables that lead to them."""
        self.supervisor.wait_ready(self.postgres.name, self.redis.name)
        return {
            "DATABASE_URL": self.postgres.ensure_database(DATABASE),
            "REDIS_URL": self.redis.url(),
        }
