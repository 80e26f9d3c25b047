"""`python -m benchmarks.chaos.traced_role ROLE`: the role as it ships, with a tracer added."""

import os
from pathlib import Path

from benchmarks.chaos.guards import GUARDS
from benchmarks.chaos.journal import Journal
from reconcilers.telemetry.spans import add_tracer
from xplane_admin import cli

JOURNAL = "CHAOS_JOURNAL"
WITHOUT = "CHAOS_WITHOUT"

if __name__ == "__main__":
    journal = Journal(Path(os.environ[JOURNAL]))
    journal.write("gone", os.getpid())  # a worker that restarts in place keeps its id
    add_tracer(journal.trace)
    if guard := os.environ[WITHOUT]:
        GUARDS[guard]()
    cli.main()
