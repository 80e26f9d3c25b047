"""Publishes the status of a dispatcher or worker, for health checks and the Controllers page.

The status goes through Redis, so that other hosts can read it. The mirror runs without Redis, so
`mirror --check` reads a file instead.
"""

import os
import socket
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeAlias

import orjson
from django.conf import settings
from prometheus_client import generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector
from redis import Redis, RedisError

Status: TypeAlias = Callable[[], dict[str, Any]]

EVERY = 2.0
LIFE = 10
METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"

# The set of all heartbeat keys. A SCAN would also walk every object's reconcile history.
_INDEX = "xplane:presence"


class PortError(Exception):
    """The health port cannot be opened."""


def announce(redis: Redis, role: str, status: Status, stop: threading.Event) -> threading.Thread:
    """Keeps this process's status in Redis. The thread ends once `stop` has withdrawn it."""
    key = f"{_prefix(role)}{os.getpid()}"

    def repeat() -> None:
        while not stop.is_set():
            with suppress(RedisError):  # the entry then expires, which fails the check
                pipeline = redis.pipeline()
                pipeline.set(key, orjson.dumps(status()), ex=LIFE)
                pipeline.sadd(_INDEX, key)
                pipeline.execute()
            stop.wait(EVERY)
        with suppress(RedisError):
            redis.delete(key)

    thread = threading.Thread(target=repeat, name="heartbeat", daemon=True)
    thread.start()
    return thread


def on_this_host(redis: Redis, role: str) -> list[bytes]:
    """The status, as JSON, of each live process of that role."""
    return [status for key, status in _live(redis).items() if key.startswith(_prefix(role))]


def everywhere(redis: Redis) -> defaultdict[str, dict[str, Any]]:
    """The status of each live process, by role and then by `host:pid`."""
    found: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for key, status in _live(redis).items():
        role, _, process = key.removeprefix(f"{_INDEX}:").partition(":")
        found[role][process] = orjson.loads(status)
    return found


def serve(port: int, status: Status, collect_metrics: Callable[[], Iterable[Metric]]) -> None:
    """Serves /healthz, /readyz and /metrics from a thread.

    A standby reports ready, because otherwise a rolling update would never finish.
    """

    class Metrics(Collector):
        def collect(self) -> Iterable[Metric]:
            return collect_metrics()

    class Probes(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            if self.path == "/metrics":
                self._answer(METRICS_TYPE, generate_latest(Metrics()))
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


def _live(redis: Redis) -> dict[str, bytes]:
    reader: Any = redis
    keys = sorted(key.decode() for key in reader.smembers(_INDEX))
    statuses = dict(zip(keys, reader.mget(keys) if keys else [], strict=True))
    # A process that has just come back adds its key again with its next heartbeat.
    if expired := [key for key, status in statuses.items() if status is None]:
        redis.srem(_INDEX, *expired)
    return {key: status for key, status in statuses.items() if status is not None}


def _prefix(role: str) -> str:
    return f"{_INDEX}:{role}:{socket.gethostname()}:"
