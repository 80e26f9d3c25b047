"""The live checks, on an operator that runs as processes under its bundle's RBAC."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from xplane_admin.bundle import reading
from xplane_admin.scorecard import live
from xplane_admin.scorecard.checks import State
from xplane_admin.scorecard.installation import installed
from xplane_admin.scorecard.trial import Trial
from xplane_admin.testing import servers

CHECKS = {check.name: check for check in live.CHECKS}
ROOT = Path(__file__).parents[2]


def sample(fault):
    labels = {"ignored": "true"} if fault == "ignored" else {}
    return {
        "apiVersion": "scorecard.example.org/v1",
        "kind": "Gadget",
        "metadata": {"name": str(fault), "labels": labels},
        "spec": {"fault": fault},
    }


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gadgets")
    (info := folder / "gadgets-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: gadgets\nVersion: 0\n")
    (info / "entry_points.txt").write_text(
        "[xplane_admin.controllers]\ngadgets = tests.scorecard.faulty:OPERATOR\n"
    )
    (folder / "sample.yaml").write_text(json.dumps(sample("none")))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", f"{folder}{os.pathsep}{ROOT}")
        call_command(
            *("bundle", "gadgets", "--version=1.0.0", "--image=example.org/gadgets:1"),
            *(f"--dir={folder}/bundle", f"--samples={folder}/sample.yaml"),
            stdout=io.StringIO(),
            stderr=io.StringIO(),
        )
        yield reading.read(folder / "bundle")


@pytest.fixture(scope="module")
def operator(bundle, cluster):
    with servers.supervising() as supervisor:
        redis_url, plugin = servers.start_redis(supervisor).url(), {"XPLANE_CONTROLLERS": "gadgets"}
        with installed(bundle, cluster, supervisor, redis_url, plugin) as installation:
            # The first sample waits for the dispatcher, so that the short waits below need not.
            trial = Trial(installation, [sample("first")], timeout=60, wait_time=60)
            trial.start_healthy()
            trial.remove()
            yield installation
    cluster.uninstall(*bundle.crds)


@pytest.mark.parametrize(
    ("check", "fault", "state", "words"),
    [
        ("live-writes-status", "ignored", State.FAIL, "had no status after"),
        ("live-writes-status", 7, State.ERROR, "the cluster refuses Gadget"),
        ("live-writes-something", "ignored", State.FAIL, "wrote nothing"),
        ("live-settles", "restless", State.FAIL, "gadgets.scorecard.example.org restless/status"),
        ("live-settles", "wasteful", State.PASS, "wasteful, which changed nothing"),
        ("live-repairs-children", "forgetful", State.FAIL, "/forgetful was deleted"),
        ("live-survives-kill", "fragile", State.FAIL, "2 of ConfigMap, and 1 without a kill"),
        ("live-cleans-up", "littering", State.FAIL, "/littering was left behind"),
        ("live-cleans-up", "stuck", State.FAIL, "held by scorecard.example.org/cleanup"),
        ("live-cleans-up", "overreaching", State.ERROR, "a sample that does not work"),
        ("live-has-permissions", "overreaching", State.FAIL, 'cannot get resource "secrets"'),
    ],
)
def test_each_check_finds_its_fault(operator, check, fault, state, words):
    operator.recorder.forbidden.clear()
    never_settles = fault in ("restless", "overreaching")
    trial = Trial(
        operator, [sample(fault)], timeout=0.5 if fault == "ignored" else 30, wait_time=30
    )
    if never_settles or check in ("live-repairs-children", "live-cleans-up"):
        trial.wait_time = 1  # these waits are meant to run out
    result = CHECKS[check].result(trial)
    trial.remove(wait=False)
    assert result.state is state
    assert words in " ".join(result.errors or result.suggestions)


@pytest.mark.launches
def test_a_sound_operator_passes_every_check(bundle):
    command = [sys.executable, "-m", "xplane_admin", "scorecard", bundle.folder, "--output=json"]
    done = subprocess.run([*command, "--timeout=1m"], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    results = {
        r["name"]: r for i in json.loads(done.stdout)["items"] for r in i["status"]["results"]
    }
    for name in CHECKS:
        assert results[name] == {"name": name, "state": "pass", "errors": [], "suggestions": []}
