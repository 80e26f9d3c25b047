"""The output that stays on the worker's disk."""

import os

import pytest

from reconcilers import Key
from reconcilers.operators.ansible import artifacts


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def kept():
    return sorted(file.read_text() for file in artifacts.root().rglob("*.log"))


def test_each_object_keeps_its_last_runs_until_it_has_had_none_for_long():
    artifacts.keep("shop", Key("", "idle"), "idle", 2)
    for run in "abc":
        artifacts.keep("shop", Key("team", "busy"), run, 2)
    assert kept() == ["b", "c", "idle"]
    os.utime(artifacts.root() / "shop/_/idle", (0, 0))
    artifacts.keep("shop", Key("team", "busy"), "d", 2)
    assert kept() == ["c", "d"]


def test_nothing_is_written_where_others_could_read_it():
    artifacts.root().mkdir()
    artifacts.root().chmod(0o755)
    with pytest.raises(PermissionError, match="not a private folder"):
        artifacts.keep("shop", Key("team", "busy"), "output", 2)
    assert kept() == []
