"""A seeded database with its own `web` and feeder, on a PostgreSQL that is set up for a fleet."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
import psycopg

import benchmarks
from benchmarks import seeding
from benchmarks.pages import feeder, visitors
from benchmarks.seeding import past, seed
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.console import COMMAND, Console
from xplane_admin.sandbox.postgres import Postgres
from xplane_admin.sandbox.redis import Redis
from xplane_admin.sandbox.state import StateFolder, write_private
from xplane_admin.sandbox.storage import DATABASE, Storage
from xplane_admin.sandbox.supervisor import Supervisor
from xplane_admin.testing import servers

POSTGRES_SETTINGS = (
    "shared_buffers=4GB",
    "effective_cache_size=12GB",
    "work_mem=32MB",
    "maintenance_work_mem=1GB",
    "max_wal_size=4GB",
    "random_page_cost=1.1",
    "max_parallel_workers_per_gather=0",
)
WEB_PROCESSES = 2
_SEEDED = "seeded"
_START_SECONDS = 600


@contextmanager
def storage(keep: Path | None) -> Iterator[Storage]:
    """In the folder `keep`, or in one that is removed afterwards."""
    with _supervising(keep) as supervisor:
        programs = binaries.fetch(binaries.STORAGE, supervisor.report)
        postgres, redis = Postgres(supervisor, programs, "postgres"), Redis(supervisor, programs)
        redis.start()
        postgres.start(*POSTGRES_SETTINGS)
        yield Storage(supervisor, postgres, redis)


@contextmanager
def _supervising(keep: Path | None) -> Iterator[Supervisor]:
    if keep is None:
        with servers.supervising() as supervisor:
            yield supervisor
    else:
        with StateFolder.hold(keep.resolve()) as state, Supervisor(state, print) as supervisor:
            yield supervisor


class Installation:
    def __init__(self, storage: Storage, resources: int, clusters: int) -> None:
        self.storage, self.supervisor = storage, storage.supervisor
        self.name = f"fleet_{resources}" + ("" if clusters == seed.CLUSTERS else f"_in_{clusters}")
        self._size = [str(resources), str(clusters)]
        state = self.supervisor.state
        settings = storage.settings() | {
            "DATABASE_URL": storage.postgres.url(DATABASE, self.name),
            "XPLANE_WEB_PROCESSES": str(WEB_PROCESSES),
            "KUBECONFIG": str(write_private(state.folder / "no-clusters.yaml", "{}")),
        }
        self.console = Console(self.supervisor, state.port(self.name), settings)
        self._environment = {
            **self.console.environment,
            "PYTHONPATH": str(Path(benchmarks.__file__).parent.parent),
        }
        self.web, self._feeder = f"{self.name}-web", f"{self.name}-feeder"

    def prepare(self) -> None:
        """Seeds the database, or migrates the one that an earlier run seeded. Either way, its
        history then ends at this moment."""
        with self.storage.postgres.connect() as server:
            query = """SELECT shobj_description(oid, 'pg_database') FROM pg_database
                WHERE datname = %s"""
            is_seeded = server.execute(query, [self.name]).fetchone() == (_SEEDED,)
            if not is_seeded:
                server.execute(f"DROP DATABASE IF EXISTS {self.name}")
                server.execute(f"CREATE DATABASE {self.name} OWNER {DATABASE}")
            self._run(*COMMAND, "migrate", "--skip-checks", "--verbosity", str(int(is_seeded)))
            if not is_seeded:
                self._run(sys.executable, "-m", seeding.__name__, *self._size)
                server.execute(f"COMMENT ON DATABASE {self.name} IS '{_SEEDED}'")
        self.rows(past.SPREAD)
        self.rows("VACUUM (ANALYZE, SKIP_LOCKED)")

    def start(self) -> None:
        command = [sys.executable, "-m", feeder.__name__, *self._size]
        (self.supervisor.state.subfolder("logs") / f"{self._feeder}.log").unlink(missing_ok=True)
        self.supervisor.start(Program(self._feeder, command, self._environment))
        web = self.console.command("web")
        # A query must not go on beside the next requests once its visitor has given up.
        limit = {"PGOPTIONS": f"-c statement_timeout={visitors.PATIENCE + 1}s"}
        self.supervisor.start(replace(web, name=self.web, environment={**web.environment, **limit}))

    def wait_ready(self) -> None:
        log = self.supervisor.child(self._feeder).log
        if not self.console.wait(lambda: feeder.READY in log.read_text().split(), _START_SECONDS):
            raise RuntimeError(f"the feeder of {self.name} did not start in {_START_SECONDS} s")
        self.supervisor.wait_until(lambda: self.console.rest.answers("/readyz"), self.web)

    def stop(self) -> None:
        self.supervisor.stop(self.web, self._feeder)

    def check_fed(self) -> None:
        if (child := self.supervisor.child(self._feeder)).status is not None:
            raise RuntimeError(f"the feeder {child.ending()}")

    def rows(self, query: str, *values: object) -> list[Any]:
        with psycopg.connect(self.console.settings["DATABASE_URL"], autocommit=True) as database:
            cursor = database.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def cpu_seconds(self) -> float:
        """Used so far by `web` and PostgreSQL."""
        total = 0.0
        for name in (self.web, self.storage.postgres.name):
            parent = psutil.Process(self.supervisor.child(name).pid)
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    total += sum(process.cpu_times()[:4])
        return total

    def _run(self, *command: str) -> None:
        subprocess.run(command, env=self._environment, stdout=sys.stderr, check=True)
