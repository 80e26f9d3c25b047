import os
import signal
import subprocess

import psutil
import pytest

from tests.support import eventually
from xplane_admin.sandbox import children, orphans
from xplane_admin.sandbox.children import ChildProcess, Program
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.state import StateFolder
from xplane_admin.sandbox.supervisor import RestartBackoff, Supervisor


def shell(name, script, **options):
    return Program(name, ["/bin/sh", "-c", script], **options)


def family(child):
    """The child and the one process that it starts."""
    parent = psutil.Process(child.pid)
    return [parent, *eventually(parent.children)]


@pytest.fixture
def state(tmp_path):
    with StateFolder.hold(tmp_path / "state") as state:
        yield state


@pytest.fixture
def said():
    return []


@pytest.fixture
def keeper(state, said):
    with Supervisor(state, said.append, RestartBackoff(delays=(0.01, 0.02))) as supervisor:
        yield supervisor


def test_a_child_that_dies_is_restarted_without_its_orphans(keeper, said):
    keeper.start(shell("server", "sleep 600 & wait"))
    first, orphan = family(keeper.child("server"))
    first.kill()
    eventually(lambda: keeper.tend() or keeper.child("server").pid != first.pid)
    assert keeper.child("server").status is None
    assert not orphans.is_alive(orphan)
    assert said == [
        f"Restarting server, which was ended by signal 9 (see {keeper.child('server').log})"
    ]


def test_a_child_that_keeps_dying_is_reported_with_its_last_words(keeper, said):
    keeper.start(shell("server", "echo starting; echo the disk is full >&2; exit 3"))
    with pytest.raises(SandboxError, match=r"server keeps dying.*status 3: the disk is full"):
        eventually(keeper.tend)
    assert len(said) == 2


def test_deaths_far_apart_never_add_up(state, said):
    with Supervisor(state, said.append, RestartBackoff(delays=(0.01,), steady=0)) as keeper:
        keeper.start(shell("server", "exit 1"))
        eventually(lambda: keeper.tend() or len(said) > 3)


def test_a_child_that_dies_while_starting_is_reported_at_once(keeper):
    keeper.start(shell("server", "echo bad flag; exit 2", is_ready=lambda: False))
    with pytest.raises(SandboxError, match="server exited with status 2: bad flag"):
        keeper.wait_ready("server")


def test_a_missing_program_is_named(keeper):
    with pytest.raises(SandboxError, match="cannot run /nonexistent/etcd: No such file"):
        keeper.start(Program("etcd", ["/nonexistent/etcd"]))


def test_a_child_that_ignores_the_request_to_stop_is_killed(state):
    with Supervisor(state, print) as keeper:
        keeper.start(shell("stubborn", "trap '' TERM; sleep 600 & wait", stop_seconds=0.1))
        processes = family(keeper.child("stubborn"))
    assert not any(map(orphans.is_alive, processes))


def test_servers_stop_after_those_who_need_them(state):
    script = "trap 'echo {} >> order; exit' TERM; sleep 600 & wait"
    with Supervisor(state, print) as keeper:
        for name, order in [("database", 2), ("web", 0), ("api", 1)]:
            keeper.start(shell(name, script.format(name), folder=state.folder, stop_order=order))
            family(keeper.child(name))
    assert (state.folder / "order").read_text().split() == ["web", "api", "database"]


def test_a_start_ends_what_an_earlier_run_left_and_nothing_else(state, tmp_path, said):
    left = ChildProcess(shell("server", "exec sleep 600"), state)
    left.start()
    # In the middle of an exec, a process shows no environment to be recognised by.
    eventually(lambda: psutil.Process(left.pid).cmdline() == ["sleep", "600"])
    with (
        StateFolder.hold(tmp_path / "another") as another,
        Supervisor(another, print) as neighbour,
        subprocess.Popen(["sleep", "600"], cwd=state.folder) as stranger,
    ):
        neighbour.start(shell("server", "exec sleep 600"))
        with Supervisor(state, said.append):
            survivors = [stranger.poll(), neighbour.child("server").status]
            stranger.kill()
            assert left.status == -signal.SIGTERM
    assert survivors == [None, None]
    assert "an earlier run left behind" in said[0]


def test_logs_are_private_and_bounded(keeper, monkeypatch):
    monkeypatch.setattr(children, "LOG_BYTES", 1000)
    keeper.start(shell("chatty", "trap 'echo later' USR1; seq 1000; sleep 600 & wait; wait"))
    child = keeper.child("chatty")
    eventually(lambda: child.log.read_text().endswith("1000\n"))
    keeper.tend()
    os.kill(child.pid, signal.SIGUSR1)
    assert eventually(child.log.read_text) == "later\n"
    older = child.log.with_suffix(".log.1")
    assert older.read_text().endswith("1000\n")
    assert {path.stat().st_mode & 0o777 for path in (child.log, older)} == {0o600}
