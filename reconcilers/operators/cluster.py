"""An operator's reads and writes, behind a protocol so that steps can also run with no cluster."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import structlog

from reconcilers.kube import apply, discovery, managed_fields
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import NotFoundError
from reconcilers.operators import descendants
from reconcilers.operators.errors import SendError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object, group_of
from reconcilers.runtime import lifecycle
from reconcilers.runtime.controller import ReconcileContext

log = structlog.get_logger(__name__)


class Event(NamedTuple):
    type: str
    reason: str
    note: str
    related: Object | None = None


class ClusterAccess(Protocol):
    @property
    def client(self) -> Client: ...

    def check(self) -> None: ...

    def deadline(self) -> float:
        """When the reconcile expires on the monotonic clock, unless its lease is renewed."""

    def waiting(self) -> AbstractContextManager[None]:
        """Time spent in this block counts towards no timeout."""

    def kind_of(self, api_version: str, name: str, *, any_version: bool = False) -> Kind | None:
        """The kind, if the cluster serves it."""

    def reread(self, kind: Kind, obj: Object) -> Object | None: ...

    def find(self, kind: Kind, key: Key) -> Object | None: ...

    def has_vanished(self, kind: Kind, obj: Object) -> bool: ...

    def labelled(self, kind: Kind, labels: dict[str, str], namespace: str) -> list[Object]: ...

    def apply(
        self, kind: Kind, manifest: Object, owner: Object, *, is_new: bool
    ) -> tuple[Object, bool]:
        """Applies a descendant. Returns the live object, and whether the apply changed it.

        Unless it `is_new`, a missing descendant may have been collected with its owner.
        """

    def delete(self, kind: Kind, obj: Object) -> None: ...

    def set_finalizers(self, kind: Kind, obj: Object, finalizers: list[str]) -> Object: ...

    def set_status(self, kind: Kind, obj: Object, status: Object, *, whole: bool) -> bool:
        """Applies the status, or replaces it `whole`. Returns False if the object is gone."""

    def emit(self, obj: Object, event: Event, action: str) -> None: ...


@dataclass(frozen=True)
class LiveClusterAccess:
    context: ReconcileContext
    kind: Kind
    manager: str
    _served: dict[str, dict[str, Kind]] = field(default_factory=dict)

    @property
    def client(self) -> Client:
        return self.context.client

    def check(self) -> None:
        self.context.check()

    def deadline(self) -> float:
        return self.context.deadline()

    def waiting(self) -> AbstractContextManager[None]:
        return self.context.waiting.running()

    def kind_of(self, api_version: str, name: str, *, any_version: bool = False) -> Kind | None:
        if name not in self._served.get(api_version, ()):
            self._served[api_version] = discovery.kinds_by_name(self.client, api_version)
        kind = self._served[api_version].get(name)
        if kind is None and any_version:
            return discovery.find(self.client, group_of(api_version), name)
        return kind

    def reread(self, kind: Kind, obj: Object) -> Object | None:
        return self.client.find(kind, Key.of(obj))

    def find(self, kind: Kind, key: Key) -> Object | None:
        return self.client.find(kind, key)

    def has_vanished(self, kind: Kind, obj: Object) -> bool:
        return lifecycle.has_vanished(self.client, kind, obj)

    def labelled(self, kind: Kind, labels: dict[str, str], namespace: str) -> list[Object]:
        return list(self.client.items(Query(kind, namespace, labels=selector(labels))))

    def apply(
        self, kind: Kind, manifest: Object, owner: Object, *, is_new: bool
    ) -> tuple[Object, bool]:
        if current := self.client.find(kind, Key.of(manifest)):
            descendants.must_be_free(current, owner)
            if managed_fields.is_copy(manifest, current):
                return current, False
        elif not is_new:
            lifecycle.must_be_live(self.client, self.kind, owner)
        applied = apply.if_changed(self.client, kind, manifest, current, self.manager)
        if applied is not current:
            log.info("applied a descendant", descendant=meta.describe(applied))
        return applied, applied != current

    def delete(self, kind: Kind, obj: Object) -> None:
        self.client.delete(kind, Key.of(obj), uid=obj["metadata"]["uid"])
        log.info("deleted a descendant", descendant=meta.describe(obj))

    def set_finalizers(self, kind: Kind, obj: Object, finalizers: list[str]) -> Object:
        metadata = {"resourceVersion": obj["metadata"]["resourceVersion"], "finalizers": finalizers}
        return self.client.patch(kind, Key.of(obj), {"metadata": metadata})

    def set_status(self, kind: Kind, obj: Object, status: Object, *, whole: bool) -> bool:
        kept = ("name", "namespace", "resourceVersion")
        body = {
            "apiVersion": kind.api_version,
            "kind": kind.kind,
            "metadata": {name: value for name, value in obj["metadata"].items() if name in kept},
            "status": status,
        }
        try:
            if whole:
                replace(self.client, manager=self.manager).update_status(kind, body)
            else:
                self.client.apply(kind, body, manager=self.manager, subresource="status")
        except NotFoundError:
            if self.client.find(kind, Key.of(obj)):
                raise SendError(f"{kind.name} has no status subresource") from None
            return False
        log.debug("applied the status")
        return True

    def emit(self, obj: Object, event: Event, action: str) -> None:
        log.info(event.note, reason=event.reason, type=event.type)
        self.context.events.emit(obj, *event, action=action)


def selector(labels: dict[str, str]) -> str:
    return ",".join(f"{name}={value}" for name, value in labels.items())
