"""A read-only OCI registry, from which Crossplane pulls the tests' own packages.

Crossplane accepts plain HTTP from a loopback or private address. A package here holds no program,
so its Pod never becomes ready.
"""

import gzip
import hashlib
import io
import json
import socket
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from reconcilers.resource import dumping

_MEDIA = "application/vnd.oci.image"
_JSON = "application/json"
_UNKNOWN = b'{"errors": [{"code": "NAME_UNKNOWN", "message": "no such repository or tag"}]}'
_TLS_HANDSHAKE = b"\x16"


@contextmanager
def serving(address):
    with Registry((address, 0), _Handler) as registry:
        threading.Thread(target=registry.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield registry
        finally:
            registry.shutdown()


class Registry(ThreadingHTTPServer):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.files = {"/v2/": (_JSON, b"{}")}

    def repository(self, name):
        return "{}:{}/conformance/{}".format(*self.server_address, name)

    def publish(self, kind, name, *contents, **spec):
        """Serves a package as v1.0.0, and returns the object that installs it."""
        about = {
            "apiVersion": "meta.pkg.crossplane.io/v1",
            "kind": kind,
            "metadata": {"name": name},
        }
        archive = _archive(dumping.dump_all([about | {"spec": spec}, *contents]).encode())
        root = f"/v2/conformance/{name}"

        def add(media, data, folder="blobs"):
            self.files[f"{root}/{folder}/{_digest(data)}"] = media, data
            return {"mediaType": media, "size": len(data), "digest": _digest(data)}

        config = {"os": "linux", "rootfs": {"type": "layers", "diff_ids": [_digest(archive)]}}
        manifest = {
            "schemaVersion": 2,
            "mediaType": f"{_MEDIA}.manifest.v1+json",
            "config": add(f"{_MEDIA}.config.v1+json", json.dumps(config).encode()),
            "layers": [add(f"{_MEDIA}.layer.v1.tar+gzip", gzip.compress(archive))],
        }
        stored = manifest["mediaType"], json.dumps(manifest).encode()
        add(*stored, "manifests")
        self.files[f"{root}/manifests/v1.0.0"] = stored
        self.files[f"{root}/tags/list"] = _JSON, json.dumps({"tags": ["v1.0.0"]}).encode()
        image = f"{self.repository(name)}:v1.0.0"
        return about | {"apiVersion": "pkg.crossplane.io/v1", "spec": {"package": image}}


def _digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _archive(text):
    buffer, entry = io.BytesIO(), tarfile.TarInfo("package.yaml")
    entry.size = len(text)
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(entry, io.BytesIO(text))
    return buffer.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        # Crossplane tries HTTPS first, and falls back at once only if the connection is closed.
        if self.request.recv(1, socket.MSG_PEEK) != _TLS_HANDSHAKE:
            super().handle()

    def do_HEAD(self):
        found = self.server.files.get(self.path.partition("?")[0])
        media, self._body = found or (_JSON, _UNKNOWN)
        self.send_response(200 if found else 404)
        self.send_header("Content-Type", media)
        self.send_header("Content-Length", str(len(self._body)))
        self.send_header("Docker-Content-Digest", _digest(self._body))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self._body)

    def log_message(self, *_):
        pass
