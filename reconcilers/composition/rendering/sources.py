"""All that rendering reads besides its arguments: from a cluster, or from files."""

import errno
import math
import re
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from reconcilers.composition import functions
from reconcilers.composition.composite.observed import KindCache
from reconcilers.composition.functions.addresses import FunctionAddress
from reconcilers.composition.kinds import FUNCTION, XRD
from reconcilers.composition.rendering import schemas
from reconcilers.composition.rendering.messages import Function, FunctionError, Requirement
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, SECRET, Key, Kind, Object, group_of
from reconcilers.resource.paths import dig

_RUNTIME = "render.crossplane.io/runtime"
_DEVELOPMENT_TARGET = "render.crossplane.io/runtime-development-target"
_LOOPBACK = re.compile(r"(dns:///)?(localhost|127\.0\.0\.1|\[::1\]):[0-9]+")
_LABEL_TEXT = re.compile(r"[-./\w]*", re.ASCII)


class RenderSources(Protocol):
    def function(self, name: str, input: Object) -> Function:
        """What runs a step that names this Function. Raises `FunctionError` if nothing can."""

    def required(self, wanted: Requirement) -> list[Object]:
        """The objects that match. A namespace means nothing to a cluster-scoped kind."""

    def schema(self, api_version: str, kind: str) -> Object:
        """The kind's OpenAPI schema, which is empty if the kind is not known."""

    def credentials(self, key: Key) -> Object | None:
        """The Secret that a step names."""

    def is_namespaced(self, api_version: str, kind: str) -> bool | None:
        """Whether the kind is namespaced, or None if the kind is not known."""


class ClusterSources:
    """Reads from a cluster for one reconcile or preview, and caches kinds and Functions."""

    def __init__(self, client: Client, kinds: KindCache | None = None) -> None:
        self._client = client
        self._kinds = replace(kinds, client=client) if kinds else KindCache(client)
        self._functions: dict[str, Function] = {}

    def function(self, name: str, input: Object) -> Function:
        if name not in self._functions:
            found = self._client.find(FUNCTION, Key("", name))
            if found is None:
                raise FunctionError(f"there is no Function named {name}: create it")
            runner = functions.runner(found, cluster=self._client, time_left=self.time_left)
            self._functions[name] = runner.call
        return self._functions[name]

    def required(self, wanted: Requirement) -> list[Object]:
        kind = self._kinds.named(wanted.api_version, wanted.kind)
        if kind is None:
            raise FunctionError(f"the cluster has no kind {wanted.kind} in {wanted.api_version}")
        namespace = wanted.namespace if kind.namespaced else ""
        if not wanted.name:
            return list(self._client.items(Query(kind, namespace, _selector(wanted.labels))))
        if kind.namespaced and not namespace:
            raise FunctionError(f"{wanted.kind} {wanted.name} is required without a namespace")
        found = self._client.find(kind, Key(namespace, wanted.name))
        return [found] if found else []

    def schema(self, api_version: str, kind: str) -> Object:
        found = self._kinds.named(api_version, kind)
        return schemas.from_cluster(self._client, found) if found else {}

    def credentials(self, key: Key) -> Object | None:
        return self._client.find(SECRET, key)

    def is_namespaced(self, api_version: str, kind: str) -> bool | None:
        found = self._kinds.named(api_version, kind)
        return found.namespaced if found else None

    def time_left(self) -> float:
        """Seconds until the client's deadline."""
        deadline = self._client.deadline
        return deadline() - time.monotonic() if deadline else math.inf


class FileSources:
    """Objects from files: Functions, Secrets, whatever steps require, and CRDs for scope."""

    def __init__(
        self, objects: Iterable[Object] = (), annotations: dict[str, str] | None = None
    ) -> None:
        self._objects = list(objects)
        self._annotations = annotations or {}
        self.notes: list[str] = []
        """What the user should know about how functions were run."""

    def function(self, name: str, input: Object) -> Function:
        listed = {dig(it, "metadata", "name"): it for it in self._objects if FUNCTION.matches(it)}
        if listed and name not in listed:
            raise FunctionError(f"there is no Function named {name} among those given: add it")
        function = listed.get(name) or functions.presumed(name, input)
        address = _in_development(meta.annotations(function) | self._annotations)
        is_from_file = _DEVELOPMENT_TARGET not in self._annotations
        if address and is_from_file and not _LOOPBACK.fullmatch(address.target):
            # The file may come from a stranger's pull request, and a request holds credentials.
            raise FunctionError(
                f"Function {name} names a server at {address.target!r}, and a file may name only a"
                f" port of localhost. To call it, add -a {_DEVELOPMENT_TARGET}=HOST:PORT"
            )
        if address and _is_refused(address):
            # Examples carry the annotation for their authors, and most readers run no server.
            with suppress(functions.NoRunnerError):
                instead = functions.runner(function)
                self.notes.append(
                    f"Function {name} has the Development runtime, but nothing listens at"
                    f" {address.target}. The function that ran is {instead.how}."
                )
                return instead.call
        return functions.runner(function, address=address).call

    def required(self, wanted: Requirement) -> list[Object]:
        # A cluster would serve an object at any version of its kind.
        kind = Kind(group_of(wanted.api_version), "", wanted.kind, "")
        return [it for it in self._objects if kind.matches(it) and _fits(it, wanted)]

    def schema(self, api_version: str, kind: str) -> Object:
        return schemas.from_definitions(self._objects, api_version, kind)

    def credentials(self, key: Key) -> Object | None:
        wanted = Requirement(SECRET.api_version, SECRET.kind, key.name, namespace=key.namespace)
        return next(iter(self.required(wanted)), None)

    def is_namespaced(self, api_version: str, kind: str) -> bool | None:
        for it in self._objects:
            defined = dig(it, "spec", "group"), dig(it, "spec", "names", "kind")
            if (CRD.matches(it) or XRD.matches(it)) and defined == (group_of(api_version), kind):
                default = "Namespaced" if it["apiVersion"].endswith("/v2") else "Cluster"
                return bool((it["spec"].get("scope") or default) == "Namespaced")
        return None


def _selector(labels: dict[str, str]) -> str:
    # A value may come from a tenant's spec, and must not add terms of its own.
    for key, value in labels.items():
        if not (key and _LABEL_TEXT.fullmatch(key + value)):
            raise FunctionError(f"cannot select by {key!r}: {value!r}, which is not a valid label")
    return ",".join(f"{key}={value}" for key, value in labels.items())


def _fits(obj: Object, wanted: Requirement) -> bool:
    namespace = dig(obj, "metadata", "namespace")
    if namespace and wanted.namespace not in ("", namespace):
        return False
    if wanted.name:
        return bool(dig(obj, "metadata", "name") == wanted.name)
    return all(dig(obj, "metadata", "labels", k) == v for k, v in wanted.labels.items())


def _in_development(annotations: dict[str, str]) -> FunctionAddress | None:
    """The development address in a Function's annotations. Never use it for a cluster's object."""
    if annotations.get(_RUNTIME) != "Development":
        return None
    return FunctionAddress(annotations.get(_DEVELOPMENT_TARGET) or "localhost:9443", plaintext=True)


def _is_refused(address: FunctionAddress) -> bool:
    host, _, port = address.target.removeprefix("dns:///").rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=1).close()
    except (OSError, OverflowError, ValueError) as error:  # the call will explain any other
        return getattr(error, "errno", None) in (errno.ECONNREFUSED, errno.EADDRNOTAVAIL)
    return False
