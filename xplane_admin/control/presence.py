"""How a running dispatch or worker tells health checks that it is alive, and what is wrong."""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeAlias

import orjson
from django.conf import settings
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from redis import Redis, RedisError

Status: TypeAlias = Callable[[], dict[str, Any]]

EVERY = 2.0
LIFE = 10


class PortError(Exception):
    pass


def announce(redis: Redis, role: str, status: Status, stop: threading.Event) -> None:
    """Keeps this process's status in Redis, until `stop` is set."""
    key = f"{_prefix(role)}{os.getpid()}"

    def repeat() -> None:
        while not stop.is_set():
            with suppress(RedisError):  # the entry expires, which is the report
                redis.set(key, orjson.dumps(status()), ex=LIFE)
            stop.wait(EVERY)
        with suppress(RedisError):
            redis.delete(key)

    threading.Thread(target=repeat, name="presence", daemon=True).start()


def on_this_host(redis: Redis, role: str) -> list[bytes]:
    """The status, as JSON, of each live process of that role."""
    statuses = (redis.get(key) for key in redis.scan_iter(f"{_prefix(role)}*", count=1000))
    return [status for status in statuses if isinstance(status, bytes)]


def serve(port: int, status: Status) -> None:
    """Answers probes over HTTP. A standby is ready, or a rolling update would never finish."""
    registry = CollectorRegistry()
    leading = Gauge("leader_election_master_status", "1 on the leader", registry=registry)
    leading.set_function(lambda: status().get("leading", False))

    class Probes(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            if self.path == "/metrics":
                self._answer(CONTENT_TYPE_LATEST, generate_latest(registry))
            elif self.path in ("/healthz", "/readyz"):
                self._answer("application/json", orjson.dumps(status()))
            else:
                self.send_error(404)

        def log_message(self, format: str, *args: Any) -> None:
            """Probes would drown the log."""

        def _answer(self, content_type: str, body: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

    try:
        server = ThreadingHTTPServer((settings.XPLANE_HOST, port), Probes)
    except (OSError, OverflowError) as error:
        raise PortError(f"cannot listen on {settings.XPLANE_HOST}:{port}: {error}") from None
    threading.Thread(target=server.serve_forever, name="probes", daemon=True).start()


def _prefix(role: str) -> str:
    return f"xplane:presence:{role}:{socket.gethostname()}:"
