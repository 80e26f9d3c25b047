"""HTTP to one API server: TLS, credentials, timeouts and throttling."""

import socket
import ssl
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import orjson
import urllib3
from kubernetes.client.rest import should_bypass_proxies
from urllib3.connection import HTTPConnection

from reconcilers.kube import errors
from reconcilers.kube.config import Context

CONNECT_TIMEOUT = 5.0
_TOKEN_LIFE = 30.0
_THROTTLE_RETRIES = 5


class Transport:
    """Thread-safe. The kubernetes library supplies the credentials and urllib3 does the rest,
    because the library's own requests cost three times the CPU and share no TLS context."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.server: str = context.configuration.host
        self._pool = _pool(context)
        self._lock = threading.Lock()
        self._credentials: dict[str, str] = {}
        self._credentials_until = 0.0

    def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, str],
        headers: Mapping[str, str],
        body: bytes | None = None,
        timeout: float,
        stream: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        """Returns a successful response or raises. A 429 is retried within the timeout."""
        url = f"{self.server}{path}?{urlencode(query)}" if query else f"{self.server}{path}"
        deadline = time.monotonic() + timeout
        for _ in range(_THROTTLE_RETRIES):
            response = self._once(method, url, headers, body, deadline, stream)
            if response.status < 300:
                return response
            error = self._error(response)
            wait = response.headers.get("Retry-After", "")
            pause = int(wait) if wait.isdecimal() else 1
            if response.status != 429 or time.monotonic() + pause >= deadline:
                break
            time.sleep(pause)
        raise error

    def read(self, response: urllib3.BaseHTTPResponse) -> bytes:
        """The whole body. The context's limit counts it as unpacked."""
        mib = self.context.max_answer_mib
        try:
            data = response.read((mib << 20) + 1) if mib else response.data
        except urllib3.exceptions.ReadTimeoutError:
            raise self._timed_out() from None
        except urllib3.exceptions.HTTPError as error:
            raise self.unreachable(error) from None
        if mib and len(data) > mib << 20:
            response.close()
            raise errors.KubeError(f"the answer of {self.server} is larger than {mib} MiB")
        return data

    def close(self) -> None:
        self._pool.clear()

    def unreachable(self, error: Exception) -> errors.UnreachableError:
        cause: BaseException = error
        while inner := cause.__cause__ or cause.__context__:
            cause = inner
        # A stream that ends in mid-chunk surfaces as a failure to parse the chunk's length.
        why = "the connection was cut" if type(cause) is ValueError else cause
        return errors.UnreachableError(f"cannot reach {self.server}: {why}")

    def _once(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        deadline: float,
        stream: bool,
    ) -> urllib3.BaseHTTPResponse:
        left = max(deadline - time.monotonic(), 0.01)
        try:
            return self._pool.urlopen(
                method,
                url,
                body=body,
                headers={"User-Agent": "xplane-admin", **self._authorization(), **headers},
                timeout=urllib3.Timeout(connect=min(CONNECT_TIMEOUT, left), read=left),
                preload_content=not (stream or self.context.max_answer_mib),
                redirect=False,
                retries=False,
            )
        except urllib3.exceptions.HTTPError as error:
            # A connection that cannot be made fails sooner, unless little time was left for it.
            if isinstance(error, urllib3.exceptions.TimeoutError) and time.monotonic() >= deadline:
                raise self._timed_out() from None
            raise self.unreachable(error) from None

    def _timed_out(self) -> errors.TimedOutError:
        return errors.TimedOutError(f"the request to {self.server} timed out")

    def _error(self, response: urllib3.BaseHTTPResponse) -> errors.ApiError:
        if response.status == 401:
            self._credentials_until = 0.0
        try:
            body = orjson.loads(self.read(response))
        except (orjson.JSONDecodeError, errors.KubeError):
            body = None
        return errors.from_status(response.status, body)

    def _authorization(self) -> dict[str, str]:
        # Asked on every request, the library would rerun an exec plugin each time once its
        # token has under five minutes left.
        with self._lock:
            if time.monotonic() >= self._credentials_until:
                token = self.context.configuration.get_api_key_with_prefix("BearerToken")
                self._credentials = {"Authorization": token.strip()} if token else {}
                self._credentials_until = time.monotonic() + _TOKEN_LIFE
            return self._credentials


def _pool(context: Context) -> urllib3.PoolManager:
    settings = context.configuration
    keep_alive = (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    options: dict[str, Any] = {
        "maxsize": 2048,  # each watch holds one, and they are opened only when needed
        "socket_options": [*HTTPConnection.default_socket_options, keep_alive],
    }
    if settings.host.startswith("https:"):
        options["ssl_context"] = _tls(context)
        options["server_hostname"] = settings.tls_server_name
    if settings.proxy and not should_bypass_proxies(settings.host, settings.no_proxy or ""):
        if not settings.proxy.startswith(("http://", "https://")):
            raise errors.ConfigError(f"context {context.name}: only HTTP proxies are supported")
        return urllib3.ProxyManager(settings.proxy, **options)
    return urllib3.PoolManager(**options)


def _tls(context: Context) -> ssl.SSLContext:
    settings = context.configuration
    try:
        tls = context.certificates or ssl.create_default_context(cafile=settings.ssl_ca_cert)
        if settings.cert_file:
            tls.load_cert_chain(settings.cert_file, settings.key_file)
    except OSError as error:
        raise errors.ConfigError(
            f"context {context.name}: cannot load its certificates: {error}"
        ) from None
    # Python 3.13 turns on checks that the CAs of many clusters fail and that kubectl omits.
    tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not settings.verify_ssl:
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    return tls
