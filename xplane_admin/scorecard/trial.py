"""A bundle's samples on a running operator. The live checks share one trial."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from reconcilers.kube.client import path
from reconcilers.kube.errors import ApiError, NotFoundError
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Object
from xplane_admin.scorecard.checks import CheckError
from xplane_admin.scorecard.installation import Installation
from xplane_admin.scorecard.recorder import Child, Write, version_of

QUIET = 0.5
"""Seconds with no write and no reconcile, after which the operator counts as settled."""
_MERGE = "application/merge-patch+json"
# The sandbox has no controller to remove these.
_PROTECTIONS = {"kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"}


class Trial:
    def __init__(
        self,
        operator: Installation,
        examples: Sequence[Object],
        *,
        timeout: float,
        wait_time: float,
    ) -> None:
        self.operator = operator
        self.recorder = operator.recorder
        self.timeout = timeout
        self.wait_time = wait_time
        self.samples: dict[str, Object] = {}
        """The samples as they were created, by path."""
        self.without_status: list[Object] = []
        """The samples that had no status within `timeout`."""
        self.has_begun = False
        self._examples = examples
        self._client = operator.cluster.client

    def start(self) -> None:
        """Creates the samples, unless they exist, and gives the operator time to settle."""
        if self.samples:
            return
        self.create()
        self.has_begun = True
        self.wait(lambda: not self._lacking_status(), self.timeout)
        self.without_status = self._lacking_status()
        self.settle()

    def start_healthy(self) -> None:
        """Like `start`, for a check that would mean nothing if the samples do not work."""
        self.start()
        if faults := self.faults():
            raise CheckError(f"cannot check a sample that does not work: {faults[0]}")

    def create(self) -> None:
        if not self._examples:
            raise CheckError("alm-examples has no sample to run")
        self.recorder.writes.clear()
        for example in self._examples:
            kind = self.operator.cluster.kind_of(example)
            namespace = self.operator.namespace if kind.namespaced else ""
            metadata = {"name": "sample"} | (example.get("metadata") or {})
            sample = example | {"metadata": metadata | {"namespace": namespace}}
            where = path(kind, Key.of(sample))
            self.samples[where] = sample  # first, as the operator may write before the reply comes
            try:
                self.samples[where] = self._client.create(kind, sample)
            except ApiError as error:
                self.remove()
                raise CheckError(f"the cluster refuses {meta.describe(sample)}: {error}") from None

    def remove(self, *, wait: bool = True) -> None:
        """Removes the samples and their children, by force if the operator does not."""
        for where in self.samples:
            self.delete(where)
        if wait:
            self.wait(lambda: not any(map(self.find, self.samples)))
        for where in [*self.samples, *self.recorder.children]:
            if (obj := self.find(where)) and obj["kind"] != "CustomResourceDefinition":
                self.patch(where, {"finalizers": None})
                self.delete(where)
        self.samples.clear()
        self.recorder.children.clear()

    def settle(self) -> bool:
        """Waits until the operator is at rest, and returns whether it came to rest."""
        busy_at = time.monotonic()

        def is_quiet() -> bool:
            nonlocal busy_at
            if self.operator.is_busy():
                busy_at = time.monotonic()
            latest = max([busy_at, *(write.at for write in self.recorder.writes[-1:])])
            return time.monotonic() - latest > QUIET

        return self.wait(is_quiet)

    def faults(self) -> list[str]:
        """Says which samples have no status, or a status that reports a failed reconcile."""
        faults = [f"{meta.describe(each)} has no status" for each in self._lacking_status()]
        for sample in filter(None, map(self.find, self.samples)):
            synced = conditions.find(sample, conditions.SYNCED)
            if synced.get("status") == "False":
                faults.append(f"{meta.describe(sample)} is failing: {synced.get('message')}")
        return faults

    def children(self) -> list[Child]:
        """The objects that the operator has created, and that still exist."""
        return [child for child in list(self.recorder.children.values()) if self.find(child.path)]

    def sample_of(self, write: Write) -> str:
        """The path of the sample that was written, or "" if the write was to another object."""
        ending = f"/{write.target.plural}/{write.target.name}"
        return next((where for where in self.samples if where.endswith(ending)), "")

    def find(self, where: str) -> Object | None:
        try:
            obj = self._client.request("GET", where)
        except NotFoundError:
            return None
        held = meta.finalizers(obj)
        if meta.is_deleting(obj) and _PROTECTIONS.intersection(held):
            self.patch(where, {"finalizers": [id for id in held if id not in _PROTECTIONS]})
        return obj

    def patch(self, where: str, metadata: Object) -> int:
        """Returns the object's new resourceVersion, or 0 if the object is gone."""
        body = {"metadata": metadata}
        try:
            return version_of(self._client.request("PATCH", where, body=body, content_type=_MERGE))
        except NotFoundError:
            return 0

    def delete(self, where: str) -> None:
        with suppress(NotFoundError):
            self._client.request("DELETE", where, body={"propagationPolicy": "Background"})

    def wait(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Returns whether the condition came true in time, by default within `wait_time`."""
        deadline = time.monotonic() + (seconds or self.wait_time)
        while not condition():
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True

    def _lacking_status(self) -> list[Object]:
        # A status that the CRD's defaults gave is not the operator's.
        return [
            created
            for where, created in self.samples.items()
            if (self.find(where) or {}).get("status") in (None, {}, created.get("status"))
        ]
