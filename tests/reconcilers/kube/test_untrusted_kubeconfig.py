"""Kubeconfigs that somebody else wrote. Each points at the suite's own API server."""

import base64

import pytest
import yaml

from reconcilers import Client, Key, KubeError
from reconcilers.resource.keys import NAMESPACE

DEFAULT = Key("", "default")


@pytest.fixture
def edited(cluster):
    def edit(section, fields):
        document = yaml.safe_load(cluster.kubeconfig.read_text())
        document[f"{section}s"][0][section] |= fields
        return yaml.safe_dump(document)

    return edit


def refusal(text):
    with pytest.raises(KubeError, match="cannot use the kubeconfig: ") as raised:
        Client.from_kubeconfig(text).get(NAMESPACE, DEFAULT)
    return str(raised.value)


def test_it_works_as_an_editor_saves_it(cluster):
    text = "\ufeff" + cluster.kubeconfig.read_text().replace("\n", "\r\n")
    assert Client.from_kubeconfig(text).get(NAMESPACE, DEFAULT)["metadata"]["name"] == "default"


def test_an_answer_past_the_limit_is_refused_and_the_client_goes_on(cluster, monkeypatch):
    monkeypatch.setattr("reconcilers.kube.untrusted_kubeconfig.MAX_ANSWER_MIB", 1)
    client = Client.from_kubeconfig(cluster.kubeconfig.read_text())
    schemas = "/openapi/v3/api/v1"
    assert len(str(cluster.client.request("GET", schemas))) > 1 << 20
    with pytest.raises(KubeError, match="is larger than 1 MiB"):
        client.request("GET", schemas)
    assert client.get(NAMESPACE, DEFAULT)["metadata"]["name"] == "default"
    with pytest.raises(KubeError, match='namespaces "absent" not found'):
        client.get(NAMESPACE, Key("", "absent"))


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
def test_the_server_is_verified_unless_it_says_not_to(edited):
    unknown = {"certificate-authority-data": None}
    with pytest.raises(KubeError, match="CERTIFICATE_VERIFY_FAILED"):
        Client.from_kubeconfig(edited("cluster", unknown)).get(NAMESPACE, DEFAULT)
    careless = edited("cluster", unknown | {"insecure-skip-tls-verify": True})
    assert Client.from_kubeconfig(careless).get(NAMESPACE, DEFAULT)


def test_a_client_certificate_is_loaded_and_left_in_no_file(cluster, edited, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    crt, key = (
        base64.b64encode(cluster.kubeconfig.with_name(f"apiserver.{end}").read_bytes()).decode()
        for end in ("crt", "key")
    )
    pair = {"client-certificate-data": crt, "client-key-data": key}
    loaded = Client.from_kubeconfig(edited("user", pair | {"token": None}))
    with pytest.raises(KubeError, match="rejected the client certificate of user sandbox"):
        loaded.get(NAMESPACE, DEFAULT)
    assert "not a PEM pair" in refusal(edited("user", pair | {"client-key-data": crt}))
    assert not list(tmp_path.iterdir())


def test_no_command_is_run(edited, tmp_path):
    touched = tmp_path / "touched"
    command = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch"}
    plugin = {"name": "gcp", "config": {"cmd-path": "touch", "cmd-args": str(touched)}}
    for field, value in {
        "exec": command | {"args": [str(touched)]},
        "auth-provider": plugin,
    }.items():
        assert f"{field}, in user" in refusal(edited("user", {"token": None, field: value}))
    assert not touched.exists()


@pytest.mark.parametrize(
    ("section", "field"),
    [
        ("cluster", "certificate-authority"),
        ("user", "tokenFile"),
        ("user", "client-certificate"),
        ("user", "client-key"),
    ],
)
def test_no_file_is_read(edited, tmp_path, section, field):
    file = tmp_path / "file"
    file.write_text("text")
    message = refusal(edited(section, {field: str(file)}))
    assert f"{field}, in {section}" in message
    assert "names a file" in message


def test_anything_else_is_refused_by_name_without_quoting_a_value(cluster, edited):
    for text, cause in [
        (edited("user", {"as": "s3cret"}), "as, in user"),
        (edited("user", {"password": "s3cret"}), "password, in user"),
        (edited("user", {"token": "s3cret\nX: y"}), "its token holds a space"),
        (edited("cluster", {"server": cluster.url.replace("https", "http")}), "https:// URL"),
        (edited("cluster", {"server": f"{cluster.url}/?s3cret="}), "https:// URL"),
        (edited("cluster", {"certificate-authority-data": "s3cret"}), "not a PEM certificate"),
        (edited("context", {"user": "nobody"}), "no user named nobody"),
        ("a: b\ntoken: s3cret: x", "not valid YAML at line 2"),
        ("a: &a {b: s3cret}\nc: *a", "aliases"),
        ("s3cret", "shape of a kubeconfig"),
        ("- " * 5000, "levels deep"),
        ("#" * 300_000, "larger than 256 KiB"),
    ]:
        message = refusal(text)
        assert cause in message
        assert "s3cret" not in message
