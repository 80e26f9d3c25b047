"""An HTTPS server on loopback that answers only the bearer of its token.

It cannot be plain HTTP, over which client-go sends no credentials.
"""

import base64
import contextvars
import functools
import hmac
import ipaddress
import secrets
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler
from typing import Any, cast

import structlog
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from reconcilers.kube import pools
from reconcilers.kube.errors import ApiError, KubeError
from reconcilers.operators.proxy.messages import Answer, RefusedError, Request
from reconcilers.resource.keys import Object

log = structlog.get_logger(__name__)

HOST = "127.0.0.1"
MAX_BODY = 3 << 20
"""The API server's own limit."""


class Server(socketserver.ThreadingTCPServer):
    """Serves from its creation until `close`, with a thread for each connection."""

    request_queue_size = 128

    def __init__(
        self, answer: Callable[[Request], Answer], refused: Callable[[str], None] = lambda _: None
    ) -> None:
        self.answer = answer
        self.refused = refused
        self.token = secrets.token_urlsafe(32)
        self._tls, self._certificate = _identity()
        self._context = contextvars.copy_context()
        self._connections: list[socket.socket] = []
        self._is_closed = False
        super().__init__((HOST, 0), _Handler)
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def kubeconfig(self, namespace: str) -> Object:
        cluster = {
            "server": f"https://{HOST}:{self.server_address[1]}",
            "certificate-authority-data": base64.b64encode(self._certificate).decode(),
        }
        context = {"cluster": "proxy", "user": "proxy", "namespace": namespace}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "proxy",
            "clusters": [{"name": "proxy", "cluster": cluster}],
            "users": [{"name": "proxy", "user": {"token": self.token}}],
            "contexts": [{"name": "proxy", "context": context}],
        }

    def close(self) -> None:
        """Cuts every connection, and waits for the requests that are under way."""
        self._is_closed = True
        # A connection wakes the acceptor at once, where `shutdown` would wait for its next poll.
        with suppress(OSError):
            socket.create_connection((HOST, self.server_address[1])).close()
        self._acceptor.join()
        for connection in self._connections:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
        self.server_close()

    def get_request(self) -> tuple[socket.socket, Any]:
        plain, address = self.socket.accept()
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection = self._tls.wrap_socket(plain, server_side=True, do_handshake_on_connect=False)
        self._connections = [*(c for c in self._connections if c.fileno() >= 0), connection]
        return connection, address

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError, KubeError):  # either side has hung up
            self._context.copy().run(_Handler, request, client_address, self)

    def _accept(self) -> None:
        while not self._is_closed:
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = 1 << 16
    server: Server

    def _serve(self) -> None:
        try:
            body = self._body()
        except ApiError as error:
            self.close_connection = True  # its body is unread
            self._send(Answer.failure(error))
        else:
            self._send(self._answer(body))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _body(self) -> bytes:
        given = self.headers.get("Authorization", "").encode()
        if not hmac.compare_digest(given, f"Bearer {self.server.token}".encode()):
            raise ApiError(401, "Unauthorized", "this proxy serves only the run that it is for")
        if self.headers.get("Upgrade", "websocket").lower() != "websocket":
            message = "the operator's proxy carries streams only over WebSocket"
            raise ApiError(501, "NotImplemented", message)
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            raise ApiError(411, "BadRequest", "the request needs a Content-Length")
        if int(length) > MAX_BODY:
            raise ApiError(413, "RequestEntityTooLarge", f"the limit is {MAX_BODY} bytes")
        return self.rfile.read(int(length))

    def _answer(self, body: bytes) -> Answer:
        headers = cast(Mapping[str, str], self.headers)
        try:
            return self.server.answer(Request.parse(self.command, self.path, headers, body))
        except ApiError as error:
            if isinstance(error, RefusedError):
                self.server.refused(str(error))
            return Answer.failure(error)
        except KubeError as error:
            return Answer.failure(ApiError(503, "ServiceUnavailable", str(error)))
        except Exception as error:
            log.exception("the proxy failed")
            return Answer.failure(ApiError(500, "InternalError", f"the proxy failed: {error!r}"))

    def _send(self, answer: Answer) -> None:
        self.send_response_only(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        if isinstance(answer.body, bytes):
            self.send_header("Content-Length", str(len(answer.body)))
            self.end_headers()
            self.wfile.write(answer.body)
            return
        if callable(answer.body):
            self.close_connection = True
            self.end_headers()
            self.wfile.flush()
            answer.body(self.connection)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.flush()
        for chunk in answer.body:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.flush()
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        log.debug(format % args)


@functools.cache
def _identity() -> tuple[ssl.SSLContext, bytes]:
    """This process's TLS settings, and the self-signed certificate that clients must trust."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=xplane-admin proxy")
    address = x509.IPAddress(ipaddress.ip_address(HOST))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=3650))
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    pools.load_certificate(tls, certificate + private)
    return tls, certificate
