"""The object behind the `xplane` fixture."""

import base64
import copy
from collections.abc import Callable, Mapping
from pathlib import Path

from reconcilers.kube.client import Query, path
from reconcilers.kube.errors import KubeError
from reconcilers.kube.watch import ListWatch
from reconcilers.resource import conditions, parsing
from reconcilers.resource.keys import EVENT, NAMESPACE, SECRET, Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.testing import eventually
from xplane_admin.sandbox import simulation
from xplane_admin.testing.cluster import SandboxCluster, unique


class Workspace:
    """Applies, waits for and deletes objects in one test's namespace.

    An `obj` argument only identifies an object, by its type, name and optional namespace.
    """

    timeout = 30.0
    """Seconds for each wait."""

    def __init__(
        self,
        cluster: SandboxCluster,
        namespace: str = "",
        errors: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self.namespace = namespace or unique("test")
        self._cluster = cluster
        self._client = cluster.client
        self._errors = errors
        self._created: list[Object] = []
        self._simulation: list[ListWatch] = []
        self._owns_namespace = not namespace
        if not self._client.find(NAMESPACE, Key("", self.namespace)):
            self._client.create(NAMESPACE, {"metadata": {"name": self.namespace}})

    def apply(self, manifest: Object | str | Path) -> Object:
        """Applies an object, YAML text or a file, and returns the last object as stored."""
        if isinstance(manifest, dict):
            return self._apply(manifest)
        data = manifest.read_bytes() if isinstance(manifest, Path) else manifest.encode()
        documents = [value for _, value in parsing.documents(parsing.decode(data))]
        stored = [self._apply(document) for document in documents if document is not None]
        if not stored:
            raise ValueError("the manifest holds no object")
        return stored[-1]

    def patch(self, obj: Object, changes: Object) -> Object:
        """Sends a JSON merge patch, and returns the object as stored."""
        return self._client.patch(*self._address(obj), changes)

    def get(self, api_version: str, kind: str, name: str, namespace: str = "") -> Object | None:
        metadata = {"name": name, "namespace": namespace}
        wanted = {"apiVersion": api_version, "kind": kind, "metadata": metadata}
        return self._client.find(*self._address(wanted))

    def wait(self, obj: Object, condition: str = "Ready", status: str = "True") -> Object:
        """Returns the object once it has that condition, and its latest spec has been seen."""
        __tracebackhide__ = True

        def check() -> Object:
            __tracebackhide__ = True
            now = self._client.get(*self._address(obj))
            if _has_condition(now, condition, status):
                return now
            raise AssertionError(
                f"{_title(now)} is not {condition}={status}{self._diagnostics(now)}"
            )

        return eventually(check, self.timeout)

    def delete(self, obj: Object) -> None:
        """Deletes the object, and waits until its finalizers have run and it is gone."""
        __tracebackhide__ = True

        def check() -> bool:
            __tracebackhide__ = True
            if now := self._client.find(*self._address(obj)):
                held = ", ".join(now["metadata"].get("finalizers", []))
                raise AssertionError(
                    f"{_title(now)} is still held by {held}{self._diagnostics(now)}"
                )
            return True

        self._client.delete(*self._address(obj))
        eventually(check, self.timeout)

    def secret(self, name: str) -> dict[str, str]:
        """The decoded data of a Secret in the test's namespace."""
        data = self._client.get(SECRET, Key(self.namespace, name)).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def events(self, obj: Object) -> list[Object]:
        """The events about the object, oldest first."""
        kind, key = self._address(obj)
        about = f"regarding.kind={kind.kind},regarding.name={key.name}"
        found = self._client.items(Query(EVENT, key.namespace or "default", fields=about))
        return sorted(found, key=lambda event: event.get("eventTime") or "")

    def simulate(self) -> None:
        """Until the test ends, reports Deployments as available and Helm's hook Jobs as done."""
        self._simulation += simulation.start(self._client)

    def clean_up(self) -> None:
        """Deletes the created objects, newest first, so that credentials outlast their users."""
        failures = []
        while self._created:
            obj = self._created.pop()
            try:
                self._remove(obj)
            except (AssertionError, KubeError) as error:
                failures.append(str(error))
        while self._simulation:
            self._simulation.pop().stop()
        if self._owns_namespace:
            self._client.delete(NAMESPACE, Key("", self.namespace))
        if failures:
            raise AssertionError("\n".join(["could not clean up:", *failures]))

    def _remove(self, obj: Object) -> None:
        try:
            self.delete(obj)
        except AssertionError:
            # Force the deletion, so that the next test to use this name does not fail too.
            self.patch(obj, {"metadata": {"finalizers": None}})
            raise

    def _apply(self, obj: Object) -> Object:
        if not (isinstance(obj, dict) and {"apiVersion", "kind", "metadata"} <= obj.keys()):
            raise ValueError(f"not an object with apiVersion, kind and metadata: {obj!r:.80}")
        kind, key = self._address(obj)
        is_new = self._client.find(kind, key) is None
        body = copy.deepcopy(obj)
        for stamp in ("managedFields", "resourceVersion"):  # of an object that was read back
            body["metadata"].pop(stamp, None)
        stored = self._client.request(
            "PATCH",
            path(kind, key),
            query={"fieldManager": "pytest", "force": "true"},
            body=body,
            content_type="application/apply-patch+yaml",
        )
        if is_new:
            self._created.append(stored)
        return stored

    def _address(self, obj: Object) -> tuple[Kind, Key]:
        kind, key = self._cluster.kind_of(obj), Key.of(obj)
        return kind, Key(key.namespace or self.namespace if kind.namespaced else "", key.name)

    def _diagnostics(self, obj: Object) -> str:
        """The conditions, events and dispatcher errors to append to a failure message."""
        lines = [
            f"{c['type']}={c['status']} {c.get('reason', '')}: {c.get('message', '')}"
            for c in dig(obj, "status", "conditions") or []
        ]
        lines += [f"event {e.get('reason')}: {e.get('note')}" for e in self.events(obj)]
        lines += [f"dispatch, {part}: {error}" for part, error in self._errors().items()]
        return "".join(f"\n  {line.rstrip(': ')}" for line in lines)


def _title(obj: Object) -> str:
    return f"{obj['kind']} {Key.of(obj)}"


def _has_condition(obj: Object, condition: str, status: str) -> bool:
    if conditions.find(obj, condition).get("status") != status or not _is_current(obj):
        return False
    if (condition, status) != (conditions.READY, "True"):
        return True
    # After an update that failed or was halted, Ready still describes the previous spec.
    is_behind = dig(obj, "status", "observedGeneration") not in (None, _generation(obj))
    return not is_behind and conditions.find(obj, conditions.SYNCED).get("status") != "False"


def _generation(obj: Object) -> object:
    return obj["metadata"].get("generation")


def _is_current(obj: Object) -> bool:
    status = obj.get("status") or {}
    parts = [status, *(status.get("conditions") or [])]
    seen = [part["observedGeneration"] for part in parts if "observedGeneration" in part]
    return not seen or _generation(obj) in seen
