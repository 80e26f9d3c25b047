"""Exec through the proxy. The sandbox has no kubelet, so a small server stands for the cluster."""

import base64
import hashlib
import json
import os
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
import websocket
from kubernetes import client as api
from kubernetes import config, stream

from reconcilers import Client, Key, Operator
from reconcilers.kube.events import Recorder
from reconcilers.operators.cluster import LiveClusterAccess
from reconcilers.operators.proxy import KubeProxy, server
from reconcilers.resource.keys import CONFIG_MAP
from reconcilers.runtime.controller import ReconcileContext
from tests.support import eventually

OWNER = {"metadata": {"name": "owner", "namespace": "shop", "uid": "1"}}
STDOUT = b"\1"


def frame(data):
    return websocket.ABNF(1, opcode=websocket.ABNF.OPCODE_BINARY, mask_value=0, data=data).format()


class Pod(BaseHTTPRequestHandler):
    """Prints its command in the same packet as the handshake, and then copies stdin to stdout."""

    def do_GET(self):
        self.server.tokens.append(self.headers["Authorization"])
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        head = (
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Accept: {accept}\r\nSec-WebSocket-Protocol: v4.channel.k8s.io\r\n\r\n"
        )
        command = parse_qs(self.path.partition("?")[2], keep_blank_values=True)["command"]
        self.wfile.write(head.encode() + frame(STDOUT + json.dumps(command).encode()))
        frames = websocket.frame_buffer(self.rfile.read, True)
        while self.rfile.peek(1) and (data := frames.recv_frame().data) != b"\0exit":
            self.wfile.write(frame(STDOUT + data[1:]))
        self.server.ended.set()


@pytest.fixture
def pods(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Pod) as pods:
        pods.tokens, pods.ended, pods.token = [], threading.Event(), "workers"
        tls, pods._certificate = server._identity()
        pods.socket = tls.wrap_socket(pods.socket, server_side=True)
        (tmp_path / "config").write_text(json.dumps(server.Server.kubeconfig(pods, "default")))
        threading.Thread(target=pods.serve_forever, args=[0.01], daemon=True).start()
        yield pods
        pods.shutdown()


@pytest.fixture
def serving(pods, tmp_path):
    """Yields a function that runs a command in a pod, with the client that Ansible uses."""

    @contextmanager
    def serving(deadline=lambda: float("inf")):
        with closing(Client.connect(str(tmp_path / "config"))) as client:
            events = Recorder(client, "x")
            context = ReconcileContext(Key.of(OWNER), client.until(deadline), events, deadline)
            operator = Operator(CONFIG_MAP, lambda ctx: None, name="x")
            run = operator.begin(LiveClusterAccess(context, CONFIG_MAP, "x"), OWNER)
            with closing(run), KubeProxy(run.context) as proxy:
                core = api.CoreV1Api(config.new_client_from_config(str(proxy.kubeconfig)))
                yield (
                    lambda namespace, *command: (
                        stream.stream(
                            core.connect_get_namespaced_pod_exec,
                            "db",
                            namespace,
                            command=list(command),
                            _preload_content=False,
                        ).sock
                    )
                )

    return serving


def test_a_command_arrives_whole_and_data_flows_both_ways(pods, serving):
    data = os.urandom(1 << 20)
    with serving() as execute:
        shell = execute("shop", "sh", "-c", "a & b", "")
        assert shell.recv() == STDOUT + b'["sh", "-c", "a & b", ""]'
        shell.send_binary(b"\0" + data)
        assert shell.recv() == STDOUT + data
        shell.send_binary(b"\0exit")
        with pytest.raises(websocket.WebSocketConnectionClosedException):
            shell.recv()
    assert pods.tokens == ["Bearer workers"]


def test_a_pod_in_another_namespace_is_refused(pods, serving):
    with serving() as execute, pytest.raises(api.ApiException, match="allowOtherNamespaces"):
        execute("other", "sh")
    assert pods.tokens == []


@pytest.mark.parametrize("loses_lease", [False, True])
def test_the_connection_ends_with_the_run_or_its_lease(pods, serving, loses_lease):
    end = [float("inf")]
    with serving(lambda: end[0]) as execute:
        shell = execute("shop", "sh")
        shell.recv()
        assert not pods.ended.is_set()
        if loses_lease:
            end[0] = time.monotonic()
            eventually(pods.ended.is_set)
    eventually(pods.ended.is_set)
    shell.shutdown()
