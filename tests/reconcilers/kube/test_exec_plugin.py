"""A kubeconfig's credential plug-in. The one here is a shell script that the test rewrites."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from reconcilers.kube import errors
from reconcilers.kube.client import Client
from tests.reconcilers.kube import kubeconfigs
from tests.support import eventually

V1 = "client.authentication.k8s.io/v1"
HANG = "echo open the browser >&2; sleep 600 & echo $! > child; wait"


class Plugin:
    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        self.token = kubeconfigs.admin_token(cluster)
        self.kubeconfig = folder / "config"
        (folder / "runs").touch()
        (folder / "sign-in").write_text(f"#!/bin/sh\ncd '{folder}'; echo >> runs; . ./script\n")
        (folder / "sign-in").chmod(0o700)
        self.gives(token=self.token)

    def connect(self, user=None, **fields):
        plugin = {"apiVersion": V1, "command": "./sign-in", "interactiveMode": "Never", **fields}
        user = {"exec": plugin, **(user or {})}
        return Client.connect(kubeconfigs.write(self.kubeconfig, self.cluster, user))

    def does(self, script):
        (self.folder / "script").write_text(script)

    def gives(self, first="", **status):
        answer = {"apiVersion": V1, "kind": "ExecCredential", "status": status}
        (self.folder / "answer").write_text(json.dumps(answer))
        self.does(f"{first}\ncat answer")

    @property
    def runs(self):
        return len((self.folder / "runs").read_text())

    def child(self):
        file = self.folder / "child"
        return int(eventually(lambda: file.exists() and file.read_text(), 60))


@pytest.fixture
def plugin(cluster, tmp_path):
    return Plugin(cluster, tmp_path)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_is_told_what_kubectl_tells_it(cluster, plugin):
    plugin.gives('printf "%s\\n" "$KUBERNETES_EXEC_INFO" "$1" "$REGION" > told', token=plugin.token)
    given = {"args": ["a b"], "env": [{"name": "REGION", "value": "north"}]}
    client = plugin.connect({"as": "viewer"}, provideClusterInfo=True, **given)

    def told():
        info, *rest = filter(None, (plugin.folder / "told").read_text().splitlines())
        return json.loads(info), rest

    ours = kubeconfigs.identity(client), told()
    assert ours == (kubeconfigs.kubectl_identity(cluster, plugin.kubeconfig), told())


def test_requests_share_one_run_until_its_token_expires(plugin):
    plugin.gives(token=plugin.token, expirationTimestamp="2001-01-01T00:00:00Z")
    client = plugin.connect()
    assert kubeconfigs.name(client) == "admin"
    plugin.gives(token=plugin.token, expirationTimestamp="2999-01-01T00:00:00Z")
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(kubeconfigs.name, [client] * 16)) == {"admin"}
    assert plugin.runs == 2


def test_one_that_failed_is_named_and_run_again(plugin):
    plugin.does("echo Your session has expired. >&2; exit 3")
    client = plugin.connect(args=["--secret", "s3cret"])
    with pytest.raises(errors.KubeError) as raised:
        kubeconfigs.name(client)
    assert str(raised.value).startswith(
        f"the credential plug-in ./sign-in of user sandbox in kubeconfig {plugin.kubeconfig}"
        " failed with status 3: Your session has expired. Sign in again"
    )
    assert "s3cret" not in str(raised.value)

    plugin.gives(token=plugin.token)
    assert kubeconfigs.name(client) == "admin"


def test_a_401_runs_it_again_before_its_token_expires(plugin):
    plugin.gives(token="revoked", expirationTimestamp="2999-01-01T00:00:00Z")
    client = plugin.connect()
    with pytest.raises(errors.ApiError, match=r"rejected the credential that .* \./sign-in"):
        kubeconfigs.name(client)

    plugin.gives(token=plugin.token)
    assert kubeconfigs.name(client) == "admin"


def test_failing_requests_do_not_each_run_it(plugin):
    plugin.does("exit 1")
    client = plugin.connect()
    for _ in range(50):
        with pytest.raises(errors.CredentialError):
            kubeconfigs.name(client)
    assert plugin.runs < 10


def test_a_hung_one_is_ended_with_its_children_and_run_again(plugin, monkeypatch):
    monkeypatch.setattr("reconcilers.kube.auth.exec_plugin.LIMIT", 2)
    plugin.does(HANG)
    client = plugin.connect()
    with pytest.raises(errors.CredentialError, match="has not answered"):
        kubeconfigs.name(client.within(0.05))
    with pytest.raises(errors.CredentialError, match="in 2 s, and was ended: open the browser"):
        kubeconfigs.name(client)
    eventually(lambda: has_ended(plugin.child()))

    plugin.gives(token=plugin.token)
    assert kubeconfigs.name(client) == "admin"


def test_a_hung_one_does_not_outlive_a_killed_process(plugin):
    plugin.does(HANG)
    plugin.connect()
    code = "import sys, reconcilers as r; r.Client.connect(sys.argv[1]).request('GET', '/api')"
    with subprocess.Popen([sys.executable, "-c", code, plugin.kubeconfig]) as process:
        child = plugin.child()
        eventually(lambda: len(psutil.Process(process.pid).children()) == 2)
        process.kill()
    eventually(lambda: has_ended(child))


def test_at_a_terminal_it_may_ask_before_any_request_begins(plugin):
    plugin.gives("read code; echo $code > typed", token=plugin.token)
    plugin.connect(interactiveMode="IfAvailable")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"123456\n")
    code = "import sys, reconcilers; reconcilers.Client.connect(sys.argv[1])"
    command = [sys.executable, "-c", code, plugin.kubeconfig]
    subprocess.run(command, stdin=terminal, stderr=terminal, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert (plugin.folder / "typed").read_text() == "123456\n"


def test_a_program_that_it_leaves_running_is_neither_awaited_nor_ended(plugin):
    plugin.gives("sleep 600 >&2 & echo $! > child", token=plugin.token)
    try:
        assert kubeconfigs.name(plugin.connect()) == "admin"
        assert not has_ended(plugin.child())
    finally:
        psutil.Process(plugin.child()).kill()


def test_a_token_in_the_file_takes_its_place_as_in_kubectl(cluster, plugin):
    account, token = kubeconfigs.account(cluster)
    assert kubeconfigs.name(plugin.connect({"token": token})) == account
    assert kubeconfigs.kubectl_identity(cluster, plugin.kubeconfig)["username"] == account
    assert plugin.runs == 0


def test_what_cannot_be_used_is_named_and_never_quoted(plugin):
    def failure(**fields):
        with pytest.raises(errors.CredentialError) as raised:
            kubeconfigs.name(plugin.connect(**fields))
        assert "s3cret" not in str(raised.value)
        return str(raised.value)

    assert "directory. Use brew." in failure(command="./absent", installHint="Use\nbrew.")
    assert "Correct its apiVersion" in failure(apiVersion=f"{V1}beta1")
    plugin.does("echo s3cret")
    assert "did not print an ExecCredential" in failure()
    plugin.gives()
    assert "neither a token nor a certificate" in failure()
    plugin.gives(token="s3cret\nX: y")
    assert "its token holds a space" in failure()
    plugin.gives(clientCertificateData="s3cret", clientKeyData="s3cret")
    assert "not a PEM pair" in failure()
