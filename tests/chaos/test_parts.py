"""The parts of a storm that need no servers."""

import itertools
import socket
import time

import pytest

from benchmarks.chaos import checks, schedule, workload
from benchmarks.chaos.journal import Journal
from xplane_admin.testing.proxy import Proxy


def test_the_seed_decides_the_faults_and_the_workload():
    assert schedule.generate(3, 150) == schedule.generate(3, 150) != schedule.generate(4, 150)
    assert (
        workload.generate(3, 30, 150)
        == workload.generate(3, 30, 150)
        != workload.generate(4, 30, 150)
    )


@pytest.mark.parametrize("seconds", [1, 150, 600])
def test_every_fault_is_scheduled_and_no_target_has_two_at_once(seconds):
    faults = schedule.generate(1, seconds)
    assert {(f.verb, f.target) for f in faults} == {
        (c.verb, c.target) for c in schedule.FAULT_SPECS
    }
    for earlier, later in itertools.combinations(faults, 2):
        assert earlier.target != later.target or earlier.at + earlier.seconds < later.at


@pytest.mark.parametrize(
    ("between", "afterwards", "is_violation"),
    [
        ([], ["40 end 1 a key"], True),
        (["2 end 1 a key"], [], False),
        (["2 gone 1 - -"], [], False),
        ([], ["40 gone 1 - -"], True),
        (["2 freeze 1 - -"], ["30 thaw 1 - -", "40 end 1 a key"], False),
        (["2 freeze 1 - -", "5 thaw 1 - -"], ["40 end 1 a key"], True),
        (["2 freeze 3 - -"], ["30 thaw 3 - -", "40 end 1 a key"], True),
    ],
)
def test_only_a_freeze_past_the_lease_excuses_two_reconciles_at_once(
    tmp_path, between, afterwards, is_violation
):
    lines = ["1 start 1 a key", *between, "20 start 2 b key", "21 end 2 b key", *afterwards]
    journal = Journal(tmp_path / "journal")
    journal.path.write_text("\n".join(lines) + "\n")
    assert len(list(checks.exclusion(journal.reconciles()))) == is_violation


def test_a_throttled_connection_delivers_everything_but_no_faster_than_its_rate():
    sent = bytes(range(250)) * 4
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        Proxy(server.getsockname()[1]) as proxy,
        socket.create_connection(("127.0.0.1", proxy.port)) as client,
        server.accept()[0] as served,
    ):
        proxy.throttle(5000)
        began = time.monotonic()
        client.sendall(sent)
        assert served.recv(len(sent), socket.MSG_WAITALL) == sent
        assert time.monotonic() - began >= 0.19
