"""`ctx.run`, with real processes and no cluster."""

import base64
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from structlog.contextvars import merge_contextvars
from structlog.testing import capture_logs

from reconcilers import CustomKind, Operator, ProgramError
from reconcilers.operators import programs
from reconcilers.operators.rehearsal import rehearse
from reconcilers.runtime.controller import Retry
from tests.support import eventually
from tests.support.programs import family, have_ended, recorded

JOB = CustomKind("programs.example.org/v1", "Errand", dict)


def run(*argv, **options):
    """The rehearsal of one step that runs a program, and the program's result."""
    made = rehearse(Operator(JOB, lambda ctx: ctx.scratch.update(done=ctx.run(argv, **options))))
    return made, made.context.scratch.get("done")


def test_it_gets_its_input_and_returns_its_output_and_code():
    _, done = run("sh", "-c", r"cat; printf '\377' >&2; exit 3", input=b"x" * 200_000)
    assert (done.returncode, done.stdout, done.stderr) == (3, "x" * 200_000, "\ufffd")
    assert run("sh", "-c", "kill 0")[1].returncode == 143
    missing = run("no-such-program")[1]
    assert missing.returncode == 127
    assert missing.stderr == "cannot run no-such-program: No such file or directory\n"


def test_it_sees_none_of_the_workers_variables_and_its_folder_goes(monkeypatch):
    monkeypatch.setenv("CLOUD_TOKEN", "ours")
    seen = dict(line.split("=", 1) for line in run("env", env={"A": "b"})[1].stdout.splitlines())
    workdir = Path(seen["HOME"]).parent
    assert seen == {
        "A": "b",
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HOME": str(workdir / "home"),
        "TMPDIR": str(workdir / "tmp"),
    }
    assert not workdir.exists()


def test_secrets_are_masked_in_the_log_the_status_and_the_events():
    secrets = ['pass"word-1', "first-line\nsecond-line"]
    encoded = base64.b64encode(secrets[0].encode()).decode()

    def step(ctx):
        said = f'a {secrets[0]} b pass\\"word-1 c {encoded}\n{secrets[1]}\n'
        done = ctx.run(["cat"], input=said.encode(), secrets=secrets)
        ctx.set_condition("Checked", False, "No", done.stdout)
        ctx.warning("Said", done.stdout)
        raise RuntimeError(done.stdout)

    with capture_logs(processors=[merge_contextvars]) as logged:
        made = rehearse(Operator(JOB, step))

    first = next(entry for entry in logged if entry["event"] == "program output")
    assert (first["line"], first["kind"]) == ("a [redacted] b [redacted] c [redacted]", "Errand")
    assert made.condition("Synced")["message"].startswith("RuntimeError: a [redacted] b")
    everything = str([logged, made.status, made.events])
    assert not [part for part in ("word-1", "-line", encoded) if part in everything]


def test_endless_output_stops_it_and_only_the_start_is_logged(monkeypatch):
    monkeypatch.setattr(programs, "MAX_OUTPUT", 1 << 20)
    monkeypatch.setattr(programs, "MAX_LOGGED_LINES", 5)
    with capture_logs() as logged:
        made, _ = run("yes")
    assert str(made.error) == "yes wrote more than 1 MiB to stdout, and was stopped"
    assert sum(entry["event"] == "program output" for entry in logged) == 5


def test_what_it_leaves_running_ends_with_it(tmp_path):
    _, done = run(*family(tmp_path / "pids", then="exit 0"))
    assert done.returncode == 0
    assert have_ended(recorded(tmp_path / "pids"))


def test_its_own_timeout_ends_all_its_processes(tmp_path):
    made, _ = run(*family(tmp_path / "pids"), timeout=1)
    assert isinstance(made.error, ProgramError)
    assert made.outcome == Retry()
    assert made.condition("Synced")["message"] == "sh did not finish within 1 s, and was stopped"
    assert have_ended(recorded(tmp_path / "pids"))


WORKER = """
import os, sys, time
from reconcilers import CustomKind, Operator
from reconcilers.operators import rehearsal

rehearsal._InMemoryCluster.deadline = lambda self: time.monotonic() + float(os.environ["LEASE"])
kind = CustomKind("example.org/v1", "Errand", dict)
rehearsal.rehearse(Operator(kind, lambda ctx: ctx.run(sys.argv[1:])))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "lease"), [(signal.SIGKILL, "1000"), (signal.SIGSTOP, "2")])
def test_all_its_processes_end_when_the_worker_dies_or_freezes(tmp_path, fault, lease):
    (scratch := tmp_path / "scratch").mkdir()
    argv = [sys.executable, "-c", WORKER, *family(tmp_path / "pids")]
    with subprocess.Popen(argv, env=os.environ | {"LEASE": lease, "TMPDIR": scratch}) as worker:
        try:
            pids = recorded(tmp_path / "pids")
            assert not any(have_ended([pid]) for pid in pids)
            assert list(scratch.iterdir())
            worker.send_signal(fault)
            eventually(lambda: have_ended(pids))
            if fault == signal.SIGKILL:
                eventually(lambda: not list(scratch.iterdir()))
        finally:
            worker.kill()
