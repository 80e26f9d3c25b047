"""Reading and writing objects, as plain dicts."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import quote

import orjson

from reconcilers.kube import config, decoding, errors
from reconcilers.kube.transport import Transport
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object

JSON = "application/json"
_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"


@dataclass(frozen=True)
class Query:
    """Which objects of a kind to list or watch. An empty namespace means all."""

    kind: Kind
    namespace: str = ""
    labels: str = ""
    fields: str = ""
    metadata_only: bool = False
    page_size: int = 500

    def parameters(self) -> dict[str, str]:
        selectors = {"labelSelector": self.labels, "fieldSelector": self.fields}
        return {name: value for name, value in selectors.items() if value}

    def accept(self, *, as_list: bool) -> str:
        return _METADATA.format("List" if as_list else "") if self.metadata_only else JSON

    def typed(self, item: Object) -> Object:
        """List items of built-in kinds lack their type, and metadata-only items state another."""
        item["apiVersion"], item["kind"] = self.kind.api_version, self.kind.kind
        return item


@dataclass(frozen=True)
class Client:
    """One cluster. Thread-safe; every call is live and bounded, and returns objects that the
    caller alone holds. Failures raise a `KubeError`."""

    transport: Transport
    timeout: float = 30.0
    deadline: Callable[[], float] | None = None

    @classmethod
    def connect(cls, kubeconfig: str | None = None, context: str | None = None) -> Self:
        """A client for a kubeconfig's context. Sends nothing yet."""
        return cls(Transport(config.load(kubeconfig, context)))

    @property
    def context(self) -> str:
        return self.transport.context.name

    @property
    def server(self) -> str:
        return self.transport.server

    def within(self, seconds: float) -> Self:
        """A client on the same connections whose calls all end within `seconds` from now."""
        end = time.monotonic() + seconds
        return self.until(lambda: end)

    def until(self, deadline: Callable[[], float]) -> Self:
        """Like `within`, for a deadline on the monotonic clock that can move."""
        outer = self.deadline
        return replace(self, deadline=(lambda: min(outer(), deadline())) if outer else deadline)

    def get(self, kind: Kind, key: Key) -> Object:
        return self.request("GET", path(kind, key))

    def find(self, kind: Kind, key: Key) -> Object | None:
        try:
            return self.get(kind, key)
        except errors.NotFoundError:
            return None

    def pages(self, query: Query) -> Iterator[tuple[list[Object], str]]:
        """Yields each page of one consistent list, with the list's resourceVersion."""
        parameters = {**query.parameters(), "limit": str(query.page_size)}
        while True:
            page = self.request(
                "GET",
                collection_path(query.kind, query.namespace),
                query=parameters,
                accept=query.accept(as_list=True),
                decode=decoding.loads,
            )
            items = [query.typed(item) for item in page.get("items") or []]
            yield items, page["metadata"].get("resourceVersion", "")
            if not page["metadata"].get("continue"):
                return
            parameters["continue"] = page["metadata"]["continue"]

    def items(self, query: Query) -> Iterator[Object]:
        for items, _ in self.pages(query):
            yield from items

    def create(
        self, kind: Kind, obj: Object, *, strict: bool = False, dry_run: bool = False
    ) -> Object:
        """With `strict`, an unknown field is an error. Otherwise the server drops it."""
        where = collection_path(kind, obj["metadata"].get("namespace", ""))
        return self._write("POST", where, obj, strict=strict, dry_run=dry_run)

    def update(
        self, kind: Kind, obj: Object, *, strict: bool = False, dry_run: bool = False
    ) -> Object:
        """Replaces the object, unless it has changed since the resourceVersion that it carries."""
        return self._write("PUT", path(kind, Key.of(obj)), obj, strict=strict, dry_run=dry_run)

    def update_status(self, kind: Kind, obj: Object) -> Object:
        return self._write("PUT", f"{path(kind, Key.of(obj))}/status", obj)

    def patch(self, kind: Kind, key: Key, patch: Object) -> Object:
        """A JSON merge patch. `metadata.resourceVersion` and `uid` in it are preconditions."""
        return self._write("PATCH", path(kind, key), patch, "application/merge-patch+json")

    def apply(self, kind: Kind, obj: Object, *, manager: str = meta.MANAGER) -> Object:
        """Forced server-side apply."""
        return self.request(
            "PATCH",
            path(kind, Key.of(obj)),
            query={"fieldManager": manager, "force": "true"},
            body=obj,
            content_type="application/apply-patch+yaml",
        )

    def delete(self, kind: Kind, key: Key, *, read: Object | None = None, uid: str = "") -> None:
        """Deletes the object if it exists, has that `uid`, and is unchanged since that `read`."""
        options: Object = {"propagationPolicy": "Background"}
        if uid:
            options["preconditions"] = {"uid": uid}
        if read:
            options["preconditions"] = {k: read["metadata"][k] for k in ("uid", "resourceVersion")}
        try:
            self.request("DELETE", path(kind, key), body=options)
        except errors.NotFoundError:
            return

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, str] | None = None,
        body: Any = None,
        content_type: str = JSON,
        accept: str = JSON,
        decode: Callable[[bytes], Object] = orjson.loads,
    ) -> Object:
        """Any request whose answer is a JSON object."""
        timeout = self.timeout
        if self.deadline:
            timeout = min(timeout, self.deadline() - time.monotonic())
        if timeout <= 0:
            raise errors.UnreachableError(f"no time is left to call {self.server}")
        response = self.transport.send(
            method,
            path,
            query=query or {},
            headers={"Accept": accept, "Content-Type": content_type},
            body=None if body is None else orjson.dumps(body),
            timeout=timeout,
        )
        try:
            return decode(response.data)
        except orjson.JSONDecodeError as error:
            raise errors.KubeError(f"cannot read the answer of {self.server}: {error}") from None

    def close(self) -> None:
        self.transport.close()

    def _write(
        self,
        method: str,
        path: str,
        body: Object,
        content_type: str = JSON,
        *,
        strict: bool = False,
        dry_run: bool = False,
    ) -> Object:
        query = {"fieldManager": meta.MANAGER}
        if strict:
            query["fieldValidation"] = "Strict"
        if dry_run:
            query["dryRun"] = "All"
        return self.request(method, path, query=query, body=body, content_type=content_type)


def collection_path(kind: Kind, namespace: str) -> str:
    root = f"/apis/{kind.api_version}" if kind.group else f"/api/{kind.version}"
    scope = f"/namespaces/{_segment(namespace)}" if kind.namespaced and namespace else ""
    return f"{root}{scope}/{kind.plural}"


def path(kind: Kind, key: Key) -> str:
    return f"{collection_path(kind, key.namespace)}/{_segment(key.name)}"


def _segment(name: str) -> str:
    # Names come from users' references. These would address something other than one object.
    if name in ("", ".", "..") or "/" in name or "%" in name:
        raise errors.NotFoundError(404, "NotFound", f"no object can be named {name!r}")
    return quote(name, safe="")
