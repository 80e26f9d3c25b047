"""`xplane-admin new`. The tutorial's test covers a namespaced provider."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError

from tests.support import eventually
from tests.tooling.projects import new, register
from xplane_admin.sandbox import orphans


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("provider Notes --kind Note", "'Notes' is not a name"),
        ("provider ../up --kind Note", "'../up' is not a name"),
        (f"operator {'n' * 41} --kind Note", "is not a name"),
        ("operator none --kind Note", "means no controllers"),
        ("provider postgres --kind Note", "postgres is installed already"),
        ("provider notes --kind note", "'note' is not a kind"),
        ('provider notes --kind A"+x', "is not a kind"),
        ("provider notes --kind ProviderConfig", "every provider has a ProviderConfig"),
        ("operator notes --kind Note --api notes/v1", "not a group and version"),
        ("operator notes --kind Note --api example.org/1.0", "not a group and version"),
        ("operator notes --kind Note --api notes.k8s.io/v1", "Kubernetes' own"),
        ("api --kind Note", "run this in the project's folder"),
    ],
)
def test_a_bad_name_is_refused_before_anything_is_written(arguments, cause):
    with pytest.raises(CommandError, match=re.escape(cause)):
        new(*arguments.split())
    assert list(Path().iterdir()) == []


def test_nothing_is_overwritten_without_the_flag():
    Path("README.md").write_text("mine")
    command = ["operator", "notes", "--kind=Note", "--dir=."]
    with pytest.raises(CommandError, match=r"would overwrite README\.md$"):
        new(*command)
    assert contents() == {Path("README.md"): b"mine"}
    new(*command, "--force")
    assert Path("README.md").read_text().startswith("# operator-notes")


@pytest.mark.parametrize(
    ("obstacle", "cause"), [("samples", "samples is a file"), ("README.md/mine", "is a folder")]
)
def test_not_even_the_flag_leaves_half_a_project(obstacle, cause):
    Path(obstacle).parent.mkdir(exist_ok=True)
    Path(obstacle).write_text("mine")
    with pytest.raises(CommandError, match=cause):
        new("operator", "notes", "--kind=Note", "--dir=.", "--force")
    assert contents() == {Path(obstacle): b"mine"}


def test_another_api_changes_no_file_and_must_fit_its_provider():
    new("provider", "notes", "--kind=Note", "--dir=.")
    before = contents()
    for arguments, cause in [
        (["--kind=Note"], "would overwrite"),
        (["--kind=Notes"], "same plural as the kind in provider_notes/apis/note.py"),
        (["--kind=Memo", "--api=other.example.org/v1"], "namespaced and in notes.example.org"),
        (["--kind=Memo", "--cluster-scoped"], "namespaced and in notes.example.org"),
    ]:
        with pytest.raises(CommandError, match=cause):
            new("api", *arguments)
    new("api", "--kind=DNSMemo")
    added = {str(path) for path, _ in contents().items() - before.items()}
    assert added == {
        "provider_notes/apis/dns_memo.py",
        "samples/dns_memo.yaml",
        "tests/test_dns_memo.py",
    }


KILLED = """
import os, pathlib, signal

def test_killed(xplane_cluster):
    pathlib.Path("servers").write_text(str(xplane_cluster.kubeconfig.parents[1]))
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.launches
def test_their_own_tests_pass_and_no_server_survives_even_a_killed_run(tmp_path):
    """One run for all of them, since each would start a cluster."""
    new("operator", "web-sites", "--kind=WebSite", "--dir=o")
    new("api", "--kind=Class", "--api=school.example.org/v2", "--cluster-scoped", "--dir=o")
    new("provider", "redis", "--kind=Policy", "--cluster-scoped", "--dir=p")
    new("api", "--kind=Null", "--api=redis.example.org/v1beta1", "--dir=p")
    new("operator", "charts", "--kind=Site", "--type=helm", "--cluster-scoped", "--dir=h")
    new("operator", "roles", "--kind=Memo", "--type=ansible", "--dir=a")
    Path("test_killed.py").write_text(KILLED)
    path = os.pathsep.join(str(register(tmp_path / name)) for name in "op")
    options = ["-v", "-pno:django", "-oxplane_controllers=web-sites redis", "--rootdir=."]
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            *options,
            *(f"{n}/tests" for n in "opha"),
            "test_killed.py",
        ],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        timeout=200,
    )
    outcomes = re.findall(r" (PASSED|FAILED|ERROR)\b", done.stdout)
    assert (outcomes, done.returncode) == (["PASSED"] * 10, -signal.SIGKILL), done.stdout
    servers = Path(Path("servers").read_text())
    eventually(lambda: not servers.exists())
    assert orphans.find(orphans.mark(servers)) == []
