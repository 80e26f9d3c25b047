"""A plug-in function that hangs or crashes fails alone, and leaves no process behind."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import yaml

from reconcilers import FunctionError, Request, State
from reconcilers.composition import functions
from reconcilers.composition.functions import limits
from reconcilers.composition.rendering.render import RenderError
from tests.reconcilers.composition.functions.builders import composition, function, run, shop, step
from tests.support import eventually
from tests.support.programs import have_ended, recorded
from tests.support.wheel import CHECKOUT

ROOT = CHECKOUT


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-ins")
    (info := folder / "scripted-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: scripted\nVersion: 1\n")
    entries = f"scripted = {__package__}.scripted_function:function\nsleepy = sleepy:function"
    (info / "entry_points.txt").write_text(f"[{functions.GROUP}]\n{entries}\n")
    (folder / "sleepy.py").write_text("import time\ntime.sleep(120)\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        for name in ("DATABASE_URL", "XPLANE_SECRET_KEY", "UNRULY_SETTING"):
            patch.setenv(name, "set")
        run(step("scripted"))  # the first call imports it, which a short limit would cut off
        yield folder


@pytest.mark.slow
@pytest.mark.parametrize("do", ["wait", "spin"])
def test_a_call_that_hangs_is_stopped_with_its_processes(monkeypatch, tmp_path, do):
    record = tmp_path / "pids"

    def clock():
        """Stands still until the call hangs, which on a busy machine can outlast the limit."""
        return 2 if record.exists() and record.read_text() else 0

    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=clock))
    monkeypatch.setenv("XPLANE_FUNCTION_TIMEOUT", "2")
    said = '^pipeline step "scripted": the plug-in .*_function:function did not answer within 2 s'
    with pytest.raises(RenderError, match=said):
        run(step("scripted", input={"do": do, "record": str(record)}))
    pids = recorded(record)
    eventually(lambda: have_ended(pids))


@pytest.mark.slow
def test_other_calls_go_on_beside_one_that_hangs_until_its_caller_s_time_is_up(tmp_path):
    left = [0.05]  # a deadline that keeps moving, as a reconcile's lease does
    runner = functions.runner(function("f", "scripted"), time_left=lambda: left[0])
    request = Request(State(), input={"do": "wait", "record": str(tmp_path / "pids")})
    with ThreadPoolExecutor(1) as pool:
        hung = pool.submit(runner.call, request)
        pids = recorded(tmp_path / "pids")
        assert run(step("scripted")).context["environment"]
        assert (hung.done(), have_ended(pids[:1])) == (False, False)
        left[0] = 0
        with pytest.raises(FunctionError, match="did not answer in time"):
            hung.result()
    eventually(lambda: have_ended(pids))


@pytest.mark.parametrize(
    ("do", "said"),
    [
        ("exit", "ended without an answer"),
        ("raise", "the function raised KeyError: 'size'"),
        ("unsendable", "cannot be sent back"),
    ],
)
def test_a_call_that_crashes_says_so_and_the_next_one_works(do, said):
    with pytest.raises(RenderError, match=f'^pipeline step "scripted": .*{said}'):
        run(step("scripted", input={"do": do}))
    assert run(step("scripted")).context["environment"]


def test_a_plug_in_gets_its_own_settings_and_none_of_ours():
    names = set(run(step("scripted")).context["environment"])
    assert names & {"DATABASE_URL", "XPLANE_SECRET_KEY", "UNRULY_SETTING"} == {"UNRULY_SETTING"}


def test_an_import_that_hangs_has_the_same_limit(monkeypatch):
    monkeypatch.setenv("XPLANE_FUNCTION_TIMEOUT", "0.5")
    with pytest.raises(RenderError, match=r"sleepy:function.* within 0\.5 s"):
        run(step("sleepy"))


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_limit_that_is_no_time_is_named(monkeypatch, value):
    monkeypatch.setenv("XPLANE_FUNCTION_TIMEOUT", value)
    with pytest.raises(RenderError, match=f"XPLANE_FUNCTION_TIMEOUT takes .*, not '{value}'"):
        run(step("scripted"))


@pytest.mark.slow
def test_a_render_that_is_killed_takes_the_function_s_processes_along(installed, tmp_path):
    hang = {"do": "wait", "record": str(tmp_path / "pids")}
    steps = step("first", functionRef={"name": "scripted"}), step("scripted", input=hang)
    for name, obj in (("xr.yaml", shop()), ("composition.yaml", composition(*steps))):
        (tmp_path / name).write_text(yaml.safe_dump(obj))
    command = [sys.executable, ROOT / "manage.py", "render", "xr.yaml", "composition.yaml"]
    env = {"PYTHONPATH": str(installed), "PATH": os.defpath}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=env, **pipes) as render:
        try:
            pids = recorded(tmp_path / "pids")
        finally:
            render.kill()
        eventually(lambda: have_ended(pids))
        printed, logged = render.communicate()
    assert (printed, logged) == ("", "a line that must not end up in the YAML\n")
