"""The files with which Ansible is started."""

from pathlib import Path

from reconcilers.operators.ansible import inputs
from reconcilers.operators.watches.entries import AnsibleEntry

MODULES = "ansible_collections/operator_sdk/util/plugins/modules"


def test_an_installed_util_collection_replaces_ours_except_for_its_metrics(tmp_path):
    installed, run = tmp_path / "collections" / MODULES, tmp_path / "run"
    installed.mkdir(parents=True)
    run.mkdir()
    for name in ("k8s_status", "k8s_event", "osdk_metric"):
        (installed / f"{name}.py").write_text("installed")
    entry = AnsibleEntry(version="v1", kind="Shop", role=tmp_path / "shop", folder=tmp_path)
    given = inputs.write(run, entry, inputs.Content.main(entry), {"metadata": {"name": "books"}})
    first = Path(given.env["ANSIBLE_COLLECTIONS_PATH"].split(":")[0])
    assert {file.stem: file.read_text() == "installed" for file in (first / MODULES).iterdir()} == {
        "k8s_status": True,
        "k8s_event": True,
        "osdk_metric": False,
        "requeue_after": False,
    }
