"""Operator Framework's own validators, on the bundles that we write and on broken ones."""

import json
import subprocess

import pytest
import yaml

from conformance.support import go
from tests.support import bundles, scaffolded


def verdict(folder, *more):
    return json.loads(subprocess.check_output([go.build(go.BUNDLE), folder, *more], timeout=60))


@pytest.mark.parametrize("type", ["python", "provider", "helm", "ansible"])
def test_a_new_project_has_a_valid_bundle(tmp_path, type):
    folder = scaffolded.bundled(tmp_path, type)
    found = verdict(folder)
    assert found["errors"] == []
    # A provider has kinds that nobody writes a sample of, such as ProviderConfigUsage.
    expected = "should have an example" if type == "provider" else None
    assert [text for text in found["warnings"] if not (expected and expected in text)] == []

    # What the command asks to have filled in is all that a public catalogue asks for.
    assert verdict(folder, "operatorhub")["errors"]
    [file] = folder.glob("manifests/*.clusterserviceversion.yaml")
    csv = yaml.safe_load(file.read_text())
    csv["spec"] |= {
        "description": "Runs shops.",
        "keywords": ["shop"],
        "maintainers": [{"name": "Shop team", "email": "shops@example.org"}],
        "provider": {"name": "Example"},
    }
    file.write_text(yaml.safe_dump(csv))
    assert verdict(folder, "operatorhub")["errors"] == []


def test_the_sound_fixture_is_valid(tmp_path):
    assert verdict(bundles.write(tmp_path)) == {"errors": [], "warnings": []}


@pytest.mark.parametrize("fault", bundles.INVALID)
def test_they_refuse_what_we_refuse(tmp_path, fault):
    edit, _ = bundles.INVALID[fault]
    assert verdict(bundles.write(tmp_path, edit))["errors"]
