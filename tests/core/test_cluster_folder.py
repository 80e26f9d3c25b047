import os

import pytest
import yaml

from reconcilers.composition import functions
from reconcilers.kube.errors import ConfigError
from tests.support.kubeconfigs import kubeconfig, mount
from xplane_admin.core import clusters


def errors():
    return {name: one.error for name, one in clusters.configured().items() if one.error}


def test_a_cluster_is_named_after_its_file_or_its_secret(clusters_dir):
    files = ["a", "b.yaml", "c.eu-1", "d.kubeconfig", "e-kubeconfig.yml", ".hidden", "a~", "ca.crt"]
    mount(clusters_dir, dict.fromkeys(files, kubeconfig()))
    mount(clusters_dir / "capi-kubeconfig", {"value": kubeconfig(), "token": "not a kubeconfig"})
    mount(clusters_dir / "several", {"f": kubeconfig(), "g.yaml": kubeconfig(name="arn:x/prod")})
    mount(clusters_dir / "optional", {})
    (clusters_dir / "saved.yaml").write_text("\ufeff---\n" + kubeconfig().replace("\n", "\r\n"))
    assert " ".join(clusters.configured()) == "a arn:x/prod b c.eu-1 capi d e f saved"
    assert errors() == {}
    assert clusters.client("capi").context == "capi"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("clusters: [", "not valid YAML at line"),
        ("#" * (2 << 20), "larger than 1 MiB"),
        (kubeconfig().partition("users:")[0], "it has no user named default"),
        (kubeconfig(actions="false"), "actions, in the extension xplane-admin, must be true or"),
        (kubeconfig(actions=None), "write true or false"),
        (kubeconfig(action=False), "action, in the extension xplane-admin, is not a setting"),
        (kubeconfig(actions=False).replace("xplane-admin", "xplane_admin"), "must look like"),
        (kubeconfig(functions={"kcl": "nowhere"}), "`functions` takes NAME=HOST:PORT"),
        (kubeconfig().replace(".1:1", ".1:99999"), "has no server URL"),
        (kubeconfig().replace("https://127.0.0.1:1", '"https://127.0.0.1:1/\\0"'), "no server URL"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_one_clusters_error_and_never_writable(clusters_dir, settings, text, cause):
    settings.XPLANE_ALLOW_ACTIONS = True
    mount(clusters_dir, {"good": kubeconfig(), "bad.yaml": text})
    [(name, error)] = errors().items()
    assert (name, str(clusters_dir / "bad.yaml") in error, cause in error) == ("bad", True, True)
    assert (clusters.why_read_only("good"), bool(clusters.why_read_only("bad"))) == ("", True)
    with pytest.raises(ConfigError, match=r"bad\.yaml"):
        clusters.client("bad")


def test_what_is_no_readable_file_holds_nothing_up(clusters_dir):
    os.mkfifo(clusters_dir / "pipe")
    (clusters_dir / "link").symlink_to("nowhere")
    assert [error.rpartition(": ")[2] for error in errors().values()] == [
        "No such file or directory",
        "it is not a regular file",
    ]
    clusters_dir.rename(clusters_dir.with_name("moved"))
    assert "cannot read the folder" in errors()["pipe"]


def test_two_claims_to_a_name_are_an_error(clusters_dir, settings, tmp_path, monkeypatch):
    (tmp_path / "own").write_text(kubeconfig())
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "own"))
    settings.XPLANE_CONTEXTS = ["default"]
    files = {"prod": kubeconfig(), "other": kubeconfig(name="prod"), "default": kubeconfig()}
    mount(clusters_dir, files)
    assert {name: error.replace(f"{clusters_dir}/", "") for name, error in errors().items()} == {
        "default": "XPLANE_CONTEXTS and default each claim the name default: keep one",
        "prod": "other and prod each claim the name prod: keep one",
    }


def test_a_file_keeps_its_stated_name_while_it_is_broken(clusters_dir):
    mount(clusters_dir, {"file": kubeconfig(name="prod")})
    assert list(clusters.configured()) == ["prod"]
    mount(clusters_dir, {"file": "{"})
    assert list(errors()) == ["prod"]


def test_a_client_gets_a_token_that_is_renewed_in_a_file_of_its_own(clusters_dir):
    document = yaml.safe_load(kubeconfig())
    document["users"][0]["user"] = {"tokenFile": "prod.token"}
    mount(clusters_dir, {"prod": yaml.safe_dump(document), "prod.token": "old"})
    context = clusters.client("prod").transport.context
    assert context.reread().user.token == "old"
    (clusters_dir / "prod.token").write_text("renewed")
    assert context.reread().user.token == "renewed"


@pytest.mark.parametrize("default", [False, True])
def test_a_clusters_own_setting_comes_before_the_default(clusters_dir, settings, default):
    settings.XPLANE_ALLOW_ACTIONS = default
    files = {"on": kubeconfig(actions=True), "off": kubeconfig(actions=False), "no": kubeconfig()}
    files |= {"beside": kubeconfig(actions=True), "beside.settings.yaml": "actions: false"}
    mount(clusters_dir, files)
    writable = {name for name in (*files, "removed") if not clusters.why_read_only(name)}
    assert writable == ({"on", "no"} if default else {"on"})


def test_a_clusters_function_addresses_come_before_the_default(clusters_dir, monkeypatch):
    monkeypatch.setenv("XPLANE_FUNCTIONS", "a=plaintext://127.0.0.1:1,b=plaintext://127.0.0.1:2")
    own = kubeconfig(functions={"a": "plaintext://127.0.0.1:3"})
    mount(clusters_dir, {"own": own, "plain": kubeconfig()})
    ports = [
        functions.runner({"metadata": {"name": name}}, cluster=clusters.client(cluster)).how[-1]
        for cluster in ("own", "plain")
        for name in "ab"
    ]
    assert ports == ["3", "2", "1", "2"]


@pytest.mark.parametrize(
    "stray", ["prod.settings.yml", "prod-kubeconfig.settings.yaml", "eu/prod.settings.yaml"]
)
def test_misplaced_settings_make_their_cluster_read_only(clusters_dir, settings, stray):
    settings.XPLANE_ALLOW_ACTIONS = True
    mount(clusters_dir / "eu", {"prod-kubeconfig.yaml": kubeconfig(), "dev": kubeconfig()})
    (clusters_dir / stray).write_text("actions: false")
    right = clusters_dir / "prod.settings.yaml"
    assert errors() == {"prod": f"{clusters_dir / stray} is not read: move it to {right}"}
    assert clusters.why_read_only("prod")
    assert not clusters.why_read_only("dev")
    (clusters_dir / stray).rename(right)
    assert errors() == {}
