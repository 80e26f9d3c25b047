"""Runs the workload: one simulated user for each claim, who retries each step until it works."""

import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psycopg
import urllib3

from benchmarks.chaos.installation import Installation
from benchmarks.chaos.workload import CLAIM_KINDS, EDIT, PlannedClaim
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.kube.watch import ListWatch
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import NAMESPACE, Key, Object
from xplane_admin.analysis.ids import resource_id
from xplane_admin.client.errors import ClientError

_POLL_SECONDS = 1.0
_OIDS = """
    SELECT 'database ' || datname, oid FROM pg_database
    UNION ALL SELECT 'role ' || rolname, oid FROM pg_roles
"""


class ConsoleWrite(NamedTuple):
    """A write that the console accepted, or that it was asked for and that then happened."""

    verb: str
    uid: str
    reason: str


class _StoppedError(Exception):
    pass


class Users:
    def __init__(
        self, installation: Installation, planned: Sequence[PlannedClaim], stop: threading.Event
    ) -> None:
        self.installation = installation
        self.planned = planned
        self.stop = stop
        self.claims: dict[Key, Object] = {}
        self.writes: list[ConsoleWrite] = []
        self.oids: defaultdict[str, set[int]] = defaultdict(set)
        """The OIDs seen for each database and role. A second one means that it was dropped."""
        self._users = [_User(self, plan) for plan in planned]

    def start(self) -> None:
        for name in {plan.key.namespace for plan in self.planned}:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
            self.installation.client.apply(NAMESPACE, namespace)
        for work in (self._observe, *(user.run for user in self._users)):
            threading.Thread(target=work, daemon=True).start()

    def unfinished(self) -> list[str]:
        return [
            f"{user.plan.key} waits at {user.waiting_at}" for user in self._users if user.waiting_at
        ]

    def changed(self, obj: Object, *, listed: bool) -> None:
        self.claims[Key.of(obj)] = obj

    def deleted(self, obj: Object) -> None:
        self.claims.pop(Key.of(obj), None)

    def synced(self) -> None:
        pass

    def failed(self, error: Exception) -> None:
        """The watch tries again."""

    def _observe(self) -> None:
        """Watches the claims, and looks at the OIDs every second."""
        watches = [ListWatch(self.installation.client, Query(kind), self) for kind in CLAIM_KINDS]
        for watch in watches:
            watch.start()
        while not self.stop.wait(_POLL_SECONDS):
            with suppress(psycopg.Error), self.installation.servers.managed.connect() as server:
                for name, oid in server.execute(_OIDS):
                    self.oids[name].add(oid)
        for watch in watches:
            watch.stop()


class _User:
    """Each step is the method of its name, and says whether it has been taken."""

    def __init__(self, users: Users, plan: PlannedClaim) -> None:
        self.plan = plan
        self.waiting_at = "its start"
        self._users = users
        self._client = users.installation.client
        self._rest = users.installation.rest
        self._kind, self._key = plan.lifecycle.kind, plan.key
        self._http = urllib3.PoolManager()
        self._uid = ""

    def run(self) -> None:
        with suppress(_StoppedError):
            for step, wait in zip(self.plan.lifecycle.steps, self.plan.waits, strict=True):
                self._sleep(wait)
                self._step = self.waiting_at = step
                self._reason = str(uuid.uuid4())
                self._until(getattr(self, step))
            self.waiting_at = ""

    def create(self) -> bool:
        try:
            claim = self._client.create(self._kind, self.plan.manifest())
        except ConflictError:  # the answer to an earlier try was lost
            claim = self._client.get(self._kind, self._key)
        self._uid = claim["metadata"]["uid"]
        return True

    def ready(self) -> bool:
        return conditions.is_true(self._seen(), conditions.READY)

    def edit(self) -> bool:
        return bool(self._client.patch(self._kind, self._key, EDIT))

    def delete(self) -> bool:
        self._client.delete(self._kind, self._key, uid=self._uid)
        return True

    def gone(self) -> bool:
        return not self._seen() and not self._client.find(self._kind, self._key)

    def reconcile(self) -> bool:
        self._run_action("reconcile")
        return True

    def pause(self) -> bool:
        self._run_action("pause")
        return meta.is_paused(self._client.get(self._kind, self._key))

    def resume(self) -> bool:
        self._run_action("resume")
        return not meta.is_paused(self._client.get(self._kind, self._key))

    def console_delete(self) -> bool:
        claim = self._client.find(self._kind, self._key)
        if claim and not meta.is_deleting(claim):
            self._post("delete", confirm=self._key.name)
            return False
        self._users.writes.append(ConsoleWrite("delete", self._uid, self._reason))
        return True

    def _run_action(self, verb: str) -> None:
        """Starts an action, under a key that makes it safe to ask again, and waits for its end."""
        action = self._post(verb)["id"]
        self._users.writes.append(ConsoleWrite(verb, self._uid, self._reason))
        self._until(lambda: self._call("GET", f"actions/{action}")["state"] == "done")
        self._reason = str(uuid.uuid4())

    def _post(self, verb: str, **more: str) -> Any:
        id = resource_id(self._client.context, self._kind.group, self._kind.kind, *self._key)
        body = {"uid": self._uid, "reason": self._reason, **more}
        return self._call("POST", f"resources/{id}/{verb}", body)

    def _call(self, method: str, route: str, body: Object | None = None) -> Any:
        answer = self._http.request(
            method,
            f"{self._rest.url}/api/v1/{route}/",
            json=body,
            headers={
                "Authorization": f"Bearer {self._rest.token}",
                "Idempotency-Key": self._reason,
                "Connection": "close",
            },
            retries=False,
            timeout=20,
        )
        if answer.status >= 300:
            raise ClientError(f"{answer.status} {answer.data[:200]!r}")
        return answer.json()

    def _seen(self) -> Object:
        claim = self._users.claims.get(self._key)
        return claim if claim and claim["metadata"]["uid"] == self._uid else {}

    def _until(self, is_taken: Callable[[], bool]) -> None:
        while True:
            try:
                if is_taken():
                    return
                self._sleep(_POLL_SECONDS)
            except (KubeError, ClientError, urllib3.exceptions.HTTPError) as error:
                self.waiting_at = f"{self._step}, which last failed with: {error}"
                self._sleep(2)

    def _sleep(self, seconds: float) -> None:
        if self._users.stop.wait(seconds):
            raise _StoppedError
