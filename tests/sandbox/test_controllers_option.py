import pytest

from tests.support import eventually
from tests.support.launch import Launch
from tests.support.wheel import CHECKOUT

GRANTS = "grants.postgresql.sql.m.crossplane.io"


@pytest.mark.launches
def test_controllers_are_installed_only_when_asked_for(tmp_path):
    with Launch(tmp_path / "demo", "demo", "--controllers", "none") as demo:
        demo.start()
        assert demo.kubectl("get", "crds", "-oname") == ""
        options = ["--kubeconfig", demo.connection["kubeconfig"], "--controllers", "postgres"]
        with Launch(tmp_path / "up", "up", *options) as console:
            assert "with controllers on" in console.start().output
            assert "postgresqlinstances" in demo.kubectl("get", "crds", "-oname")
            console.stop()
        demo.stop()

    with Launch(tmp_path / "demo", "demo", "--no-samples") as demo:
        demo.start()
        eventually(lambda: demo.api.get("classes/")["count"] == 1)
        eventually(lambda: demo.api.get("resources/", role="provider_config")["count"] == 3)
        assert demo.api.get("claims/")["count"] == 0

        demo.kubectl("apply", "-f", str(CHECKOUT / "examples/sql.yaml"))
        demo.kubectl("wait", "--for=condition=Ready", "--timeout=90s", f"{GRANTS}/orders-reports")
