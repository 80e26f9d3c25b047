"""Calling a function's server over gRPC."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import grpc

from reconcilers.composition.functions import wire
from reconcilers.composition.functions.addresses import ADDRESSES, TLS_DIR, Address
from reconcilers.composition.messages import FunctionError, Request, Response

MAX_RESPONSE = 16 * 1024 * 1024

_CHECK_TIMEOUT = 3.0
_METHOD = "/apiextensions.fn.proto.{}.FunctionRunnerService/RunFunction"
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_RESPONSE),
    # Requests hold credentials, and go only where the admin said.
    ("grpc.enable_http_proxy", 0),
    # Otherwise a call would inherit the backoff of others that failed before a server came back.
    ("grpc.use_local_subchannel_pool", 1),
]


@dataclass(frozen=True)
class Server:
    """Each call connects anew, so renewed certificates and moved servers need no restart."""

    address: Address
    timeout: Callable[[], float]

    def call(self, request: Request) -> Response:
        body = wire.encode(request)
        for version in ("v1", "v1beta1"):  # the same messages, under two names
            if (answer := self._send(_METHOD.format(version), body, self.timeout())) is not None:
                return wire.decode(answer)
        raise FunctionError(f"{self.address.target} is not a composition function's server")

    def check(self) -> None:
        """Runs no function. Few servers have this method, but saying so is an answer too."""
        self._send("/grpc.health.v1.Health/Check", b"", min(_CHECK_TIMEOUT, self.timeout()))

    def _send(self, method: str, body: bytes, timeout: float) -> bytes | None:
        """None if the server has no such method."""
        try:
            with self._channel() as channel:
                send: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(method)
                return send(body, timeout)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.UNIMPLEMENTED:
                return None
            raise FunctionError(self._explain(error)) from None

    def _channel(self) -> grpc.Channel:
        if self.address.plaintext:
            return grpc.insecure_channel(self.address.target, _OPTIONS)
        return grpc.secure_channel(self.address.target, self._credentials(), _OPTIONS)

    def _credentials(self) -> grpc.ChannelCredentials:
        if not (folder := os.environ.get(TLS_DIR)):
            raise FunctionError(
                f"{self.address.target} is called with mutual TLS: set {TLS_DIR} to a folder with"
                f" ca.crt, tls.crt and tls.key, or write plaintext:// before it in {ADDRESSES}"
            )
        try:
            files = [Path(folder, name).read_bytes() for name in ("ca.crt", "tls.key", "tls.crt")]
        except OSError as error:
            raise FunctionError(
                f"cannot read {error.filename} ({TLS_DIR}): {error.strerror}"
            ) from None
        return grpc.ssl_channel_credentials(*files)

    def _explain(self, error: grpc.RpcError) -> str:
        server = f"the function's server at {self.address.target}"
        match error.code():
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return f"{server} did not answer in time"
            case grpc.StatusCode.UNAVAILABLE:
                how = "without TLS" if self.address.plaintext else f"with TLS that fits {TLS_DIR}"
                return f"cannot reach {server}: check that it runs, {how} ({error.details()})"
        return f"{server} failed with {error.code().name}: {error.details()}"
