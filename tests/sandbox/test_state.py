import json
import socket

import pytest
import redis

from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.redis import Redis
from xplane_admin.sandbox.state import StateFolder
from xplane_admin.sandbox.supervisor import Supervisor


def open_and_close(folder):
    with StateFolder.hold(folder) as state:
        return state.secret("redis"), state.port("redis")


def test_credentials_and_ports_outlive_a_restart_but_differ_between_folders(tmp_path):
    first = open_and_close(tmp_path / "one")
    assert open_and_close(tmp_path / "one") == first
    assert open_and_close(tmp_path / "two")[0] != first[0]


def test_a_port_that_somebody_took_meanwhile_is_given_up(tmp_path):
    _, port = open_and_close(tmp_path)
    with socket.create_server(("127.0.0.1", port)):
        assert open_and_close(tmp_path)[1] != port


def test_an_empty_folder_becomes_private(tmp_path):
    tmp_path.chmod(0o755)
    open_and_close(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_a_folder_with_other_things_in_it_keeps_its_mode(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    open_and_close(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o755
    assert (tmp_path / "state.json").stat().st_mode & 0o777 == 0o600


def test_a_folder_that_anybody_could_have_filled_is_refused(tmp_path):
    (tmp_path / "postgres").mkdir()
    tmp_path.chmod(0o777)
    with pytest.raises(SandboxError, match="anybody can write to"):
        open_and_close(tmp_path)


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SandboxError, match="cannot keep state in"):
        open_and_close(tmp_path / "file")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (json.dumps({"format": 2}), "has state format 2, and this version reads format 1"),
        (json.dumps({"format": 1}), "is damaged"),
        (json.dumps({"terraform": True}), "is not xplane-admin's"),
        ("{", "is damaged"),
    ],
)
def test_state_that_cannot_be_read_is_left_as_it_is(tmp_path, content, complaint):
    (tmp_path / "state.json").write_text(content)
    with pytest.raises(SandboxError, match=complaint):
        open_and_close(tmp_path)
    assert (tmp_path / "state.json").read_text() == content


def test_redis_keeps_its_data_over_a_clean_stop_and_forgets_it_in_a_crash(tmp_path):
    with StateFolder.hold(tmp_path) as state, Supervisor(state, print) as supervisor:
        server = Redis(supervisor, binaries.fetch(binaries.STORAGE, print))

        def restarted():
            server.start()
            supervisor.wait_ready(server.name)
            return redis.Redis.from_url(server.url())

        restarted().set("queue", "full")
        supervisor.stop(server.name)
        assert restarted().get("queue") == b"full"
        supervisor.child(server.name).finish(asked=0)
        assert restarted().get("queue") is None
