import shutil
import socket

import pytest

from reconcilers import CustomCondition, FunctionError, Report, Request, Resource, State
from reconcilers.composition import functions
from reconcilers.composition.rendering.render import RenderError
from tests.reconcilers.composition.functions.builders import (
    function,
    making,
    run,
    shop,
    step,
    thing,
)
from tests.reconcilers.composition.functions.serving import certificates, serving

FAR = function("far", "team/function-far:v1")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("tls")) as running:
        yield running


@pytest.fixture
def call(server, monkeypatch):
    def call(do="pass", address=f"plaintext://{server.plain}"):
        monkeypatch.setenv("XPLANE_FUNCTIONS", f"other=127.0.0.1:1, function-far={address},")
        steps = step("make"), step("far", input={"do": do})
        return run(*steps, objects=[FAR], make=making(a=thing(fields={"data": {}})))

    return call


def test_everything_crosses_the_wire_and_whole_numbers_stay_whole(server, monkeypatch):
    monkeypatch.setenv("XPLANE_FUNCTIONS", f"far=plaintext://{server.plain}")
    spec = {"n": [3, 0, -1, 2**53, 10**17 + 20, 0.5, 1e30], "rest": [True, None, "é", {}, []]}
    secret = thing("Secret", name="s", namespace="n", fields={"stringData": {"key": "k"}})
    prices = thing(name="prices", labels={"list": "prices"}, fields={"data": {"tea": "2"}})
    credential = {"name": "api", "source": "Secret", "secretRef": secret["metadata"]}
    rendering = run(
        step("far", input={"do": "compose"}, credentials=[credential]),
        composite=shop(spec),
        observed={"till": Resource(thing("Till", "a.org/v1", name="t"), {"pin": b"\xff"})},
        objects=[FAR, secret, prices],
    )
    till = rendering.resources["till"]
    assert (repr(till.object["spec"]), till.ready) == (repr(spec), True)
    assert rendering.context == {"prices": ["2", "2"]}
    assert rendering.composite.connection == {"key": b"k", "pin": b"\xff"}
    assert rendering.reports == [Report("warning", 'pipeline step "far": odd', "Odd", True, "far")]
    assert rendering.conditions == [CustomCondition("Open", "True", "Morning")]
    assert rendering.ttl == 7.5


def test_a_server_that_only_speaks_v1beta1_works(server, call):
    assert call(address=f"plaintext://{server.beta}").resources["a"].object["data"] == {}


def test_mutual_tls_is_the_default(server, call, monkeypatch, tmp_path):
    with pytest.raises(RenderError, match="set XPLANE_FUNCTION_TLS_DIR"):
        call(address=server.tls)
    monkeypatch.setenv("XPLANE_FUNCTION_TLS_DIR", str(tmp_path))
    with pytest.raises(RenderError, match=r"cannot read .*ca\.crt"):
        call(address=server.tls)
    certificates(tmp_path)
    for name in ("tls.crt", "tls.key"):
        shutil.copy(server.folder / name, tmp_path)
    with pytest.raises(RenderError, match="cannot reach"):
        call(address=server.tls)  # a server that our authority did not sign
    shutil.copy(server.folder / "ca.crt", tmp_path)
    assert list(call(address=server.tls).resources) == ["a"]
    with pytest.raises(RenderError, match="cannot reach"):
        call(address=server.plain)


@pytest.mark.parametrize(
    ("do", "message"),
    [("fail", "out of stock"), ("crash", "failed with UNKNOWN.*a bug"), ("divide", "with inf")],
)
def test_a_failure_in_the_function_is_reported(call, do, message):
    with pytest.raises(RenderError, match=f'^pipeline step "far": .*{message}'):
        call(do)


def test_a_wrong_address_is_reported(server, call):
    with pytest.raises(RenderError, match="is not a composition function's server"):
        call(address=f"plaintext://{server.other}")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RenderError, match="cannot reach the function's server at 127"):
            call(address=f"plaintext://127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(RenderError, match="XPLANE_FUNCTIONS takes NAME=HOST:PORT"):
        call(address="no-port")


def test_a_call_ends_at_the_deadline(server, monkeypatch):
    monkeypatch.setenv("XPLANE_FUNCTIONS", f"far=plaintext://{server.plain}")
    left = iter([0.05, 0.05, 0.05, 0])  # a lease, which is renewed twice and then lost
    runner = functions.runner(FAR, time_left=lambda: next(left))
    with pytest.raises(FunctionError, match="did not answer in time"):
        runner.call(Request(State(), input={"do": "hang"}))
    assert list(left) == []

    monkeypatch.setenv("XPLANE_FUNCTION_TIMEOUT", "0.2")
    with pytest.raises(FunctionError, match=r"did not answer (within 0\.2 s|in time)"):
        functions.runner(FAR).call(Request(State(), input={"do": "hang"}))


@pytest.mark.usefixtures("patient_health_checks")
def test_a_check_tells_a_server_that_answers_from_one_that_does_not(server, monkeypatch):
    monkeypatch.setenv("XPLANE_FUNCTIONS", f"far=plaintext://{server.plain}")
    functions.runner(FAR).check()
    monkeypatch.setenv("XPLANE_FUNCTIONS", f"far=plaintext://{server.tls}")
    with pytest.raises(FunctionError, match="check that it runs, without TLS"):
        functions.runner(FAR).check()


def test_an_address_replaces_a_built_in(server, monkeypatch):
    monkeypatch.setenv("XPLANE_FUNCTIONS", f"function-auto-ready=plaintext://{server.plain}")
    assert run(step("function-auto-ready")).ttl == 7.5


def test_only_a_function_in_a_file_can_name_its_own_address(server):
    annotations = {
        "render.crossplane.io/runtime": "Development",
        "render.crossplane.io/runtime-development-target": server.plain,
    }
    annotated = function("far", "function-far", annotations=annotations)
    assert run(step("far"), objects=[annotated]).ttl == 7.5
    with pytest.raises(FunctionError, match="cannot run"):
        functions.runner(annotated)
