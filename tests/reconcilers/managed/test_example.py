"""The providers that docs/extending/providers.md teaches from."""

import re
import runpy
from pathlib import Path

from reconcilers.resource.keys import CRD, Key
from reconcilers.runtime import ownership, plugins
from tests.reconcilers.classic_provider import ref
from tests.support.wheel import CHECKOUT

EXAMPLE = str(CHECKOUT / "examples/folders.py")
MANUAL = CHECKOUT / "docs/extending/providers.md"


def test_the_manuals_first_provider_serves_both_scopes(tmp_path):
    (module := tmp_path / "first.py").write_text(
        re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[0]
    )
    loaded = plugins.assemble(runpy.run_path(str(module))["controllers"])
    folders = [c.query.kind for c in loaded.controllers if c.query.kind.kind == "Folder"]
    assert [kind.namespaced for kind in folders] == [False, True]


def test_a_workspace_claim_becomes_a_folder_and_takes_it_along(world, tmp_path):
    (binding,) = runpy.run_path(EXAMPLE)["controllers"]
    loaded = plugins.assemble([binding])
    ownership.install(world.client, loaded.crds)
    world.controllers = loaded.controllers
    workspaces, folders = binding.claim.kind, binding.resource.kind
    world.add(binding.resource.provider_kind, world.provider.name)
    class_ = world.class_(kind=binding.class_kind, forProvider={"parent": str(tmp_path)})
    spec = {"classRef": ref(binding.class_kind, class_), "shared": True}
    claim = world.add(workspaces, spec=spec | {"writeConnectionSecretToRef": {"name": "files"}})

    world.settle(workspaces, claim)
    folder = Key("", world.get(workspaces, claim)["spec"]["resourceRef"]["name"])
    world.settle(folders, folder)
    world.settle(workspaces, claim)
    assert Path(world.secret("files")["path"]).stat().st_mode & 0o777 == 0o755

    world.client.delete(workspaces, claim)
    world.settle(workspaces, claim)
    world.settle(folders, folder)
    assert list(tmp_path.iterdir()) == []
    for crd in loaded.crds:
        world.client.delete(CRD, Key.of(crd))
