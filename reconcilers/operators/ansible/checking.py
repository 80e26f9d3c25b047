"""Checks an entry's playbooks and roles before any object is reconciled."""

import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from reconcilers.operators.ansible import inputs
from reconcilers.operators.ansible.inputs import Content
from reconcilers.operators.ansible.results import error_in
from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.runtime.plugins import PluginError

TIMEOUT = 120


def check(entry: AnsibleEntry) -> None:
    """Raises `PluginError` for bad syntax, or a missing role or module. No task runs."""
    if not (find_spec("ansible") and find_spec("ansible_runner")):
        raise PluginError("Ansible is not installed: pip install 'xplane-admin[ansible]'")
    _check(entry, Content.main(entry))
    if entry.finalizer and (entry.finalizer.playbook or entry.finalizer.role):
        _check(entry, Content.finalizer(entry))


def _check(entry: AnsibleEntry, content: Content) -> None:
    what = f"the playbook {content.playbook}" if content.playbook else f"the role {content.role}"
    with tempfile.TemporaryDirectory(prefix="xplane-check-") as folder:
        given = inputs.write(Path(folder), entry, content, {"metadata": {"name": "check"}})
        command = [sys.executable, "-m", "ansible", "playbook", "--syntax-check"]
        try:
            ended = subprocess.run(
                [*command, *given.options, given.playbook],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                cwd=folder,
                env=given.env | {"HOME": folder, "LANG": "C.UTF-8"},
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise PluginError(f"{what}: Ansible did not read it within {TIMEOUT} s") from None
    # A play's name, hosts or imports may use a variable that only a real object has.
    if ended.returncode and " is undefined" not in (cause := error_in(ended.stderr)):
        raise PluginError(f"{what}: {cause}")
