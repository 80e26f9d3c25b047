"""Kubeconfigs as editors and shells save them. The real kubectl reads each of them too."""

import codecs
import json

import pytest
import yaml

from reconcilers.kube import errors
from reconcilers.kube.client import Client
from reconcilers.managed import secrets
from tests.reconcilers.kube import kubeconfigs

FORMS = {
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "JSON with tabs": lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "a final ---": lambda text: f"{text}---\n".encode(),
    "a second document": lambda text: f"---\n{text}---\ncurrent-context: other\n".encode(),
    "a repeated key": lambda text: f"current-context: other\n{text}".encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_it_is_read_from_a_file_and_from_a_secret(cluster, tmp_path, form):
    (path := tmp_path / "config").write_bytes(FORMS[form](cluster.kubeconfig.read_text()))
    assert kubeconfigs.kubectl_identity(cluster, path)["username"] == "admin"
    assert kubeconfigs.name(Client.connect(str(path))) == "admin"

    create = "create", "secret", "generic", "edge", "--dry-run=client", "-ojson"
    secret = json.loads(cluster.kubectl(*create, f"--from-file={path}"))
    assert kubeconfigs.name(Client.from_kubeconfig(secrets.decode(secret)["config"])) == "admin"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("kind: Config\n# Zoë's\n".encode("latin-1"), "line 2: .*Save the file as UTF-8"),
        ("kind:\N{NO-BREAK SPACE}Config\n".encode(), "line 1 .* no-break spaces"),
        (b"users:\n\t- name: ada\n", "line 2: .*Indent with spaces"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line_and_the_fix(tmp_path, data, cause):
    (path := tmp_path / "config").write_bytes(data)
    with pytest.raises(errors.ConfigError, match=cause):
        Client.connect(str(path))
