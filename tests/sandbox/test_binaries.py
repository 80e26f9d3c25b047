import json
import socket

import pytest
from rattler import Subdir

from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.errors import SandboxError


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XPLANE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def dead_channel():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}/channel"


def test_a_cached_bundle_needs_no_network(dead_channel, monkeypatch):
    programs = binaries.fetch(binaries.STORAGE, print)
    monkeypatch.setenv("XPLANE_CONDA_CHANNEL", dead_channel)
    assert binaries.fetch(binaries.STORAGE, pytest.fail) == programs


def test_a_failed_download_is_one_line_and_is_not_taken_for_done(
    empty_cache, dead_channel, monkeypatch
):
    monkeypatch.setenv("XPLANE_CONDA_CHANNEL", dead_channel)
    with pytest.raises(SandboxError, match=r"\Acannot download PostgreSQL and Redis: .+\Z"):
        binaries.fetch(binaries.STORAGE, print)
    assert list(empty_cache.glob("*/.complete")) == []


def test_a_platform_without_packages_is_named(empty_cache, tmp_path, monkeypatch):
    for subdir in ("noarch", str(Subdir.current())):
        (tmp_path / "channel" / subdir).mkdir(parents=True)
        index = {"info": {"subdir": subdir}, "packages": {}}
        (tmp_path / "channel" / subdir / "repodata.json").write_text(json.dumps(index))
    monkeypatch.setenv("XPLANE_CONDA_CHANNEL", (tmp_path / "channel").as_uri())
    with pytest.raises(SandboxError, match="etcd are not available for this platform"):
        binaries.fetch(binaries.KUBERNETES, print)


def test_programs_that_anybody_could_have_planted_are_not_run(empty_cache):
    planted = empty_cache / binaries.STORAGE.folder_name
    planted.mkdir(parents=True)
    (planted / ".complete").touch()
    empty_cache.chmod(0o1777)
    with pytest.raises(SandboxError, match="another user can change"):
        binaries.fetch(binaries.STORAGE, print)
