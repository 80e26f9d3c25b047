"""An operator's requests and nothing else: `python -m benchmarks.loops.rival_bare NAMESPACE`."""

import base64
import os
import signal
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any

import orjson
import yaml

from benchmarks.loops.widgets import FINALIZER, GROUP, PLURAL, VERSION, ready_status

THREADS = 16


class Bare:
    def __init__(self, kubeconfig: Any, namespace: str) -> None:
        cluster = kubeconfig["clusters"][0]["cluster"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        self._address = cluster["server"].removeprefix("https://")
        self._tls = ssl.create_default_context(cadata=authority)
        self._token = kubeconfig["users"][0]["user"]["token"]
        self._root = f"/apis/{GROUP}/{VERSION}/namespaces/{namespace}/{PLURAL}"
        self._own = threading.local()

    def run(self) -> None:
        listed = [obj["metadata"] for obj in self._send("GET", "")["items"]]
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(self._reconcile, listed))

    def _reconcile(self, read: Any) -> None:
        name = read["name"]
        patch = {"resourceVersion": read["resourceVersion"], "finalizers": [FINALIZER]}
        held = self._send(
            "PATCH", f"/{name}?fieldManager=bare", {"metadata": patch}, "merge-patch+json"
        )
        status = {
            "apiVersion": held["apiVersion"],
            "kind": held["kind"],
            "metadata": {f: held["metadata"][f] for f in ("name", "namespace", "resourceVersion")},
            "status": ready_status(read["generation"]),
        }
        self._send(
            "PATCH", f"/{name}/status?fieldManager=bare&force=true", status, "apply-patch+yaml"
        )

    def _send(self, method: str, path: str, body: object = None, type: str = "json") -> Any:
        if not hasattr(self._own, "connection"):
            self._own.connection = HTTPSConnection(self._address, context=self._tls, timeout=60)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{type}"}
        data = orjson.dumps(body) if body else None
        self._own.connection.request(method, self._root + path, data, headers)
        response = self._own.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {response.status} {response.read()!r}")
        return orjson.loads(response.read())


if __name__ == "__main__":
    Bare(yaml.safe_load(Path(os.environ["KUBECONFIG"]).read_text()), sys.argv[1]).run()
    signal.pause()  # so that its memory can be read
