"""What is refused at start, by the real Ansible."""

import pytest

from reconcilers.operators import ansible
from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.runtime.plugins import PluginError

pytestmark = pytest.mark.slow


def entry(folder, playbook, **keys):
    (folder / "play.yml").write_text(playbook)
    named = {"version": "v1", "kind": "Shop", "folder": folder, "playbook": folder / "play.yml"}
    return AnsibleEntry.model_validate(named | keys)


@pytest.mark.parametrize(
    ("playbook", "cause"),
    [
        ("- hosts: all\n  tasks: [", r"YAML parsing failed.*play.yml:\d"),
        ("- hosts: all\n  roles: [absent]", "role 'absent' was not found"),
    ],
)
def test_a_bad_playbook_is_refused_with_its_cause(tmp_path, playbook, cause):
    with pytest.raises(PluginError, match=f"the playbook .*play.yml: .*{cause}"):
        ansible.check(entry(tmp_path, playbook))


def test_a_finalizers_role_is_checked_and_a_play_may_use_the_spec(tmp_path):
    (tmp_path / "undo/tasks").mkdir(parents=True)
    (tmp_path / "undo/tasks/main.yml").write_text("- no.such.module: {}")
    finalizer = {"name": "example.org/undo", "role": tmp_path / "undo"}
    with pytest.raises(PluginError, match=r"the role .*undo: .*no.such.module.*main.yml:1"):
        ansible.check(entry(tmp_path, "- hosts: '{{ target }}'", finalizer=finalizer))
