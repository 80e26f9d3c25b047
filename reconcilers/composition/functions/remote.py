"""Calling a function's server over gRPC."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import grpc

from reconcilers.composition.functions import wire
from reconcilers.composition.functions.addresses import ADDRESSES, TLS_DIR, FunctionAddress
from reconcilers.composition.functions.limits import Countdown, TimeLeft
from reconcilers.composition.rendering.messages import FunctionError, Request, Response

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
class FunctionServer:
    """A function's gRPC server. Each call connects anew, so a new certificate needs no restart."""

    address: FunctionAddress
    time_left: TimeLeft

    def call(self, request: Request) -> Response:
        body, countdown = wire.encode(request), Countdown(self.time_left)
        for version in ("v1", "v1beta1"):  # the same messages, under two names
            if (answer := self._send(_METHOD.format(version), body, countdown)) is not None:
                return wire.decode(answer)
        raise FunctionError(f"{self.address.target} is not a composition function's server")

    def check(self) -> None:
        """Raises unless the server answers a health check, if only with "not implemented"."""
        end = time.monotonic() + _CHECK_TIMEOUT
        countdown = Countdown(lambda: min(end - time.monotonic(), self.time_left()))
        self._send("/grpc.health.v1.Health/Check", b"", countdown)

    def _send(self, method: str, body: bytes, countdown: Countdown) -> bytes | None:
        """None if the server has no such method."""
        try:
            with self._channel() as channel:
                send: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(method)
                # The server is told the call's own limit. The caller's can grow while we wait.
                answer = send.future(body, countdown.seconds)
                while (left := countdown.left()) > 0:
                    with suppress(grpc.FutureTimeoutError):
                        return answer.result(left)
                answer.cancel()
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.UNIMPLEMENTED:
                return None
            if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                raise FunctionError(self._explain(error)) from None
        raise FunctionError(f"{self._name} did not answer {countdown.missed()}")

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

    @property
    def _name(self) -> str:
        return f"the function's server at {self.address.target}"

    def _explain(self, error: grpc.RpcError) -> str:
        if error.code() == grpc.StatusCode.UNAVAILABLE:
            how = "without TLS" if self.address.plaintext else f"with TLS that fits {TLS_DIR}"
            return f"cannot reach {self._name}: check that it runs, {how} ({error.details()})"
        return f"{self._name} failed with {error.code().name}: {error.details()}"
