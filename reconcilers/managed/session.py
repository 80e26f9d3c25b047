"""A provider's calls during one pass: on one thread of their own, under one deadline.

The pass waits for each call only until the deadline, so that it can still record a timeout. It
does not end until the thread has, so a call that hangs never overlaps the next pass.
"""

import contextvars
import inspect
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from reconcilers.kube.client import Client
from reconcilers.managed import secrets
from reconcilers.managed.provider import External, Managed
from reconcilers.resource.keys import SECRET, Key, Kind
from reconcilers.resource.paths import dig
from reconcilers.runtime.controller import Run

T = TypeVar("T")


class CallTimeoutError(Exception):
    """A call is still running, so nobody knows what it has done."""


class CredentialsError(Exception):
    pass


class Session:
    external: External[Any]

    def __init__(self, run: Run, timeout: float) -> None:
        self._run = run
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="provider")
        self._used = False
        self._connected = False

    def connect(self, factory: Callable[[], External[Any]], resource: Managed[Any]) -> None:
        def connect() -> None:
            self.external = factory()
            check_provider(type(self.external))
            if hasattr(self.external, "connect"):
                self.external.connect(resource)
            self._connected = True

        self.call(connect)

    def call(self, function: Callable[[], T]) -> T:
        self._run.check()
        self._used = True
        future = self._thread.submit(contextvars.copy_context().run, function)
        if not wait([future], self._deadline - time.monotonic()).done:
            raise CallTimeoutError(f"the provider gave no answer within {self._timeout:g} s")
        return future.result()

    def close(self) -> None:
        """Waits for any call that is still running, then disconnects."""
        if not self._used:
            return
        with self._thread:
            self._thread.submit(self._disconnect).result()

    def _disconnect(self) -> None:
        if self._connected and hasattr(self.external, "disconnect"):
            self.external.disconnect()


def check_provider(provider: type) -> None:
    for name in ("observe", "create", "update", "delete"):
        if not callable(getattr(provider, name, None)):
            raise TypeError(f"{provider.__name__} has no method {name}")
    for name in ("connect", "observe", "create", "update", "delete", "disconnect"):
        if inspect.iscoroutinefunction(getattr(provider, name, None)):
            raise TypeError(f"{provider.__name__}.{name} cannot be async: it runs on a thread")


def credentials(client: Client, provider_kind: Kind, name: str) -> dict[str, str]:
    provider = client.find(provider_kind, Key("", name))
    if provider is None:
        raise CredentialsError(f"{provider_kind.kind} {name} does not exist")
    reference = dig(provider, "spec", "credentialsSecretRef")
    if not reference:
        return {}
    key = Key(reference["namespace"], reference["name"])
    secret = client.find(SECRET, key)
    if secret is None:
        raise CredentialsError(f"Secret {key}, with the credentials of {name}, does not exist")
    data = secrets.decode(secret)
    if not (entry := reference.get("key")):
        return data
    if entry not in data:
        raise CredentialsError(f"Secret {key}, with the credentials of {name}, has no key {entry}")
    return {entry: data[entry]}
