"""Passes a program's requests on to the cluster, with the worker's credentials."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

import orjson
import urllib3

from reconcilers.kube.client import JSON, Client
from reconcilers.kube.errors import TimedOutError
from reconcilers.operators.proxy import tunnel
from reconcilers.operators.proxy.messages import Answer, Request
from reconcilers.resource.keys import Object

WATCH_TIMEOUT = 3600.0


class Upstream:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._streams: set[urllib3.BaseHTTPResponse] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def forward(self, request: Request) -> Answer:
        """Returns the answer undecoded. That of a watch or a followed log comes as a stream."""
        flags = (request.query.get(name, "false").lower() for name in ("watch", "follow"))
        is_stream = "/watch/" in request.path or any(f not in ("false", "0") for f in flags)
        response = self._send(request, stream=is_stream)
        body = self._chunks(response) if is_stream else self.client.transport.read(response)
        return Answer(response.status, _headers(response), body)

    def upgrade(self, request: Request) -> Answer:
        """Opens the WebSocket of an exec, an attach or a port-forward."""
        path = f"{request.path}?{urlencode(request.arguments)}"
        headers = request.headers | request.handshake | {"Connection": "Upgrade"}
        response = self._send(replace(request, path=path, query={}, headers=headers), stream=True)
        if response.status != 101:
            return Answer(response.status, _headers(response), self._chunks(response))
        return Answer(101, response.headers, partial(tunnel.relay, response, self._is_over))

    def write(self, request: Request) -> tuple[Answer, Object]:
        """Also returns the answer decoded. Clients that prefer protobuf read JSON too."""
        response = self._send(replace(request, headers=request.headers | {"Accept": JSON}))
        data = self.client.transport.read(response)
        return Answer(response.status, _headers(response), data), orjson.loads(data)

    def close(self) -> None:
        """Ends the streams."""
        with self._lock:
            self._is_closed = True
            for response in self._streams:
                with suppress(OSError, ValueError, RuntimeError):  # it has just ended
                    response.shutdown()

    def _is_over(self) -> bool:
        deadline = self.client.deadline
        return self._is_closed or bool(deadline and time.monotonic() >= deadline())

    def _send(self, request: Request, *, stream: bool = False) -> urllib3.BaseHTTPResponse:
        client = self.client
        timeout = client.timeout
        if client.deadline:
            timeout = min(timeout, client.deadline() - time.monotonic())
        if timeout <= 0:
            raise TimedOutError(f"no time is left to call {client.server}")
        return client.transport.send(
            request.method,
            request.path,
            query=request.query,
            headers=request.headers,
            body=request.body or None,
            timeout=WATCH_TIMEOUT if stream else timeout,
            stream=stream,
        )

    def _chunks(self, response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
        with self._lock:
            self._streams.add(response)
        try:
            while not self._is_closed and (chunk := response.read1(1 << 16)):
                yield chunk
        except urllib3.exceptions.HTTPError as error:
            raise self.client.transport.unreachable(error) from None
        finally:
            with self._lock:
                self._streams.discard(response)
            response.close()
            response.release_conn()


def _headers(response: urllib3.BaseHTTPResponse) -> dict[str, str]:
    kept = ("Content-Type", "Warning")
    return {name: response.headers[name] for name in kept if name in response.headers}
