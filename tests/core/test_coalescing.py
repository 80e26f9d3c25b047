import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from xplane_admin.core import coalescing


class Arrivals:
    """Stands in for the clock, and lets a test wait until so many times have been taken."""

    def __init__(self):
        self._taken, self._changed = 0, threading.Condition()

    def __next__(self):
        with self._changed:
            self._taken += 1
            self._changed.notify_all()
            return self._taken

    def wait_for(self, number):
        with self._changed:
            assert self._changed.wait_for(lambda: self._taken >= number, 30)


@pytest.mark.parametrize("first_fails", [False, True])
def test_those_who_ask_meanwhile_share_the_next_result(monkeypatch, first_fails):
    monkeypatch.setattr(coalescing, "_clock", arrivals := Arrivals())
    runs, may_end = [], threading.Event()

    def work():
        runs.append(number := len(runs))
        assert may_end.wait(30)
        if first_fails and number == 0:
            raise ValueError
        return number

    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(coalescing.read, "admin", work)
        arrivals.wait_for(2)  # it has asked, and begun
        later = [pool.submit(coalescing.read, "admin", work) for _ in range(3)]
        arrivals.wait_for(5)
        assert coalescing.read("team", lambda: "its own") == "its own"
        may_end.set()

    assert isinstance(first.exception(), ValueError) if first_fails else first.result() == 0
    assert [one.result() for one in later] == [1, 1, 1]
    assert coalescing.read("admin", work) == 2


def test_a_transaction_neither_waits_nor_shares(db):
    began, may_end = threading.Event(), threading.Event()

    def slow():
        began.set()
        return may_end.wait(30)

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(coalescing.read, "admin", slow)
        assert began.wait(30)
        assert coalescing.read("admin", other.done) is False
        may_end.set()
