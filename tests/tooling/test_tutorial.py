"""The tutorial, as a reader follows it: in an empty folder, with the built wheel.

Only the installation is not the page's own, because it would use the network.
"""

import ast
import os
import re
import shlex

import pytest
import yaml
from playwright.sync_api import expect

from tests.support import eventually, wheel
from tests.support.launch import Launch, run

pytestmark = pytest.mark.launches

TEXT = (wheel.CHECKOUT / "docs/getting-started/tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL)


class Terminal:
    """Each block runs in a shell that starts where, and as, the last one ended."""

    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment

    def type(self, commands):
        script = f"{commands}\nprintf '\\0'; env -0"
        printed = run("bash", "-ec", script, cwd=self.folder, env=self.environment)
        output, *variables = printed.rstrip("\0").split("\0")
        self.environment = dict(variable.split("=", 1) for variable in variables)
        self.folder = type(self.folder)(self.environment["PWD"])
        return output

    def edit(self, code):
        """Replaces the definitions of the same names in the file, and appends the rest."""
        file = self.folder / re.match(r"# (\S+)", code)[1]
        text = file.read_text()
        present = _definitions(text)
        for name, source in _definitions(code).items():
            text = text.replace(present[name], source) if name in present else f"{text}\n{source}\n"
        file.write_text(text)


def _definitions(code):
    named = (node for node in ast.parse(code).body if hasattr(node, "name"))
    return {node.name: ast.get_source_segment(code, node) for node in named}


@pytest.fixture
def terminal(tmp_path):
    wheel.install(tmp_path, "testing")
    wheel.add_tools(tmp_path, "pip", "pytest", "hatchling", "editables")
    (tmp_path / "tmp").mkdir()
    ours = ("PYTEST_", "PYTHON", "DJANGO_", "PIP_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    # With no index, a scaffold that depended on anything by name could not be installed.
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_CONFIG_FILE": os.devnull}
    private = {"KUBECACHEDIR": str(tmp_path / "kubectl"), "TMPDIR": str(tmp_path / "tmp")}
    return Terminal(tmp_path, environment | offline | private)


def test_it_ends_with_a_third_party_resource_ready_in_the_console(terminal, page, tmp_path):
    install, make, change, add_test, test, start, use, ship = (code for _, code in BLOCKS)
    create, activate, pip = install.splitlines()
    assert (create, pip[-10:]) == ("python3 -m venv venv", '[testing]"')
    terminal.type(f"{activate}\n{make}")
    terminal.edit(change)
    terminal.edit(add_test)
    assert "3 passed" in terminal.type(test)
    assert list(tmp_path.glob("tmp/xplane-tests-*")) == []

    command, *arguments = shlex.split(start)
    state = terminal.folder / arguments[arguments.index("--dir") + 1]
    command = [tmp_path / "venv/bin" / command]
    with Launch(
        state, *arguments, command=command, cwd=terminal.folder, **terminal.environment
    ) as demo:
        demo.start()
        second = Terminal(terminal.folder, terminal.environment)
        assert second.type(use).endswith("HELLO")
        eventually(lambda: demo.api.find("managed/", kind="Note", health="healthy"))

        page.goto(demo.link)
        page.get_by_role("navigation").get_by_role("link", name="Managed").first.click()
        page.get_by_role("link", name="example", exact=True).click()
        for condition in ("Ready", "Synced"):
            row = page.get_by_role("row").filter(has=page.get_by_text(condition, exact=True))
            expect(row.first).to_contain_text("True")
        expect(page.locator("main svg a", has_text="ClusterProviderConfig")).to_be_visible()
        address = page.url

        [file] = tmp_path.glob("tmp/provider-notes/**/*.txt")
        file.unlink()
        page.get_by_role("button", name="Reconcile", exact=True).click()
        eventually(lambda: file.exists() and file.read_text() == "HELLO", 20)

        page.goto(address)
        page.get_by_role("link", name="Edit", exact=True).click()
        expect(page.locator('select[name="spec.forProvider.shout"]')).to_have_value("true")
        expect(page.get_by_role("main")).to_contain_text("Write it in capitals.")
        demo.stop()

    terminal.type(ship)
    shipped = list(yaml.safe_load_all((terminal.folder / "install.yaml").read_text()))
    assert {"notes.notes.example.org", "notes"} <= {obj["metadata"]["name"] for obj in shipped}
    assert shipped[-1]["kind"] == "Deployment"
