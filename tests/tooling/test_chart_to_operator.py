"""The guide from a chart to an operator, as a reader follows it, with `helm create`'s chart."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from tests.support import eventually
from tests.support.launch import Launch, run
from tests.support.wheel import CHECKOUT
from xplane_admin import watches

TEXT = (CHECKOUT / "docs/extending/chart-to-operator.md").read_text()
BLOCKS = re.findall(r"^```sh\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL)
HOOK = """
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-delete
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: migrate, image: migrate}]}
"""


@pytest.mark.launches
def test_it_ends_with_a_release_in_the_console(page, tmp_path):
    make, start, create, change, drift, delete, ship = BLOCKS
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "KUBECACHEDIR": str(tmp_path / "kubectl")}
    project = tmp_path / "operator-websites"

    def type(commands, folder=project):
        return run("bash", "-ec", commands, cwd=folder, env=environment)

    run(watches.helm(), "create", tmp_path / "my-chart")
    (tmp_path / "my-chart/templates/hook.yaml").write_text(HOOK)
    type(make, tmp_path)
    setting, _, *arguments = shlex.split(start)
    variable = dict([setting.split("=")])
    with Launch(project / ".demo", *arguments, cwd=project, **variable) as demo:
        demo.start()
        assert re.search(r"website-sample\s+default\s+1\s.*deployed", type(create))
        connect = create.splitlines()[0]

        found = eventually(lambda: demo.api.find("resources/", kind="Website", health="healthy"))
        page.goto(demo.link)
        page.goto(f"{demo.connection['url']}/resources/{found['id']}/")
        expect(page.get_by_role("main")).to_contain_text("Deployed")
        expect(page.get_by_role("main")).to_contain_text("website-sample-my-chart")

        changed = type(f"{connect}\n{change}")
        assert re.search(r"website-sample-my-chart\s+\d/3", changed)
        assert re.search(r"^2\s.*deployed", changed, re.MULTILINE)
        assert re.search(r"default\s+2\s.*deployed", type(f"{connect}\n{drift}\nhelm list"))
        assert "my-chart" not in type(f"{connect}\n{delete}\nkubectl get deployments")
        demo.stop()

    type(ship)
    shipped = list(yaml.safe_load_all((project / "install.yaml").read_text()))
    assert shipped[0]["metadata"]["name"] == "websites.websites.example.org"
    assert shipped[-1]["kind"] == "Deployment"
