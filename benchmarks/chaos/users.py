"""Acting out stories as patient users would: each on a thread, trying until the step is taken."""

import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psycopg
import urllib3

from benchmarks.chaos.installation import Installation
from benchmarks.chaos.stories import CLAIM_KINDS, EDIT, Story
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ConflictError, KubeError
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import NAMESPACE, Key, Object
from xplane_admin.analysis.ids import resource_id
from xplane_admin.client.rest import NoAnswerError

_LOOK_EVERY = 1.0
_THINGS = """
    SELECT 'database ' || datname, oid FROM pg_database
    UNION ALL SELECT 'role ' || rolname, oid FROM pg_roles
"""


class Receipt(NamedTuple):
    """A write that the console accepted, or that it was asked for and that then happened."""

    verb: str
    uid: str
    reason: str


class _StoppedError(Exception):
    pass


class Users:
    def __init__(
        self, installation: Installation, stories: Sequence[Story], stop: threading.Event
    ) -> None:
        self.installation = installation
        self.stories = stories
        self.stop = stop
        self.claims: dict[Key, Object] = {}
        self.receipts: list[Receipt] = []
        self.oids: defaultdict[str, set[int]] = defaultdict(set)
        """Of each database and role that was ever seen. A second one means that it was dropped."""
        self._users = [_User(self, story) for story in stories]

    def start(self) -> None:
        for name in {story.key.namespace for story in self.stories}:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
            self.installation.client.apply(NAMESPACE, namespace)
        for work in (self._look, *(user.act for user in self._users)):
            threading.Thread(target=work, daemon=True).start()

    def unfinished(self) -> list[str]:
        return [f"{user.story.key} waits at {user.at}" for user in self._users if user.at]

    def _look(self) -> None:
        client = self.installation.client
        while not self.stop.wait(_LOOK_EVERY):
            with suppress(KubeError):
                found = [claim for kind in CLAIM_KINDS for claim in client.items(Query(kind))]
                self.claims = {Key.of(claim): claim for claim in found}
            with suppress(psycopg.Error), self.installation.servers.managed.connect() as server:
                for name, oid in server.execute(_THINGS):
                    self.oids[name].add(oid)


class _User:
    """Each step is the method of its name, and says whether it has been taken."""

    def __init__(self, users: Users, story: Story) -> None:
        self.story = story
        self.at = "its start"
        self._users = users
        self._client = users.installation.client
        self._rest = users.installation.rest
        self._kind, self._key = story.plot.kind, story.key
        self._http = urllib3.PoolManager()
        self._uid = ""

    def act(self) -> None:
        with suppress(_StoppedError):
            for step, wait in zip(self.story.plot.steps, self.story.waits, strict=True):
                self._sleep(wait)
                self._step = self.at = step
                self._reason = str(uuid.uuid4())
                self._until(getattr(self, step))
            self.at = ""

    def create(self) -> bool:
        try:
            claim = self._client.create(self._kind, self.story.manifest())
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
        self._order("reconcile")
        return True

    def pause(self) -> bool:
        self._order("pause")
        return meta.is_paused(self._client.get(self._kind, self._key))

    def resume(self) -> bool:
        self._order("resume")
        return not meta.is_paused(self._client.get(self._kind, self._key))

    def console_delete(self) -> bool:
        claim = self._client.find(self._kind, self._key)
        if claim and not meta.is_deleting(claim):
            self._post("delete", confirm=self._key.name)
            return False
        self._users.receipts.append(Receipt("delete", self._uid, self._reason))
        return True

    def _order(self, verb: str) -> None:
        """Starts an action, under a key that makes it safe to ask again, and waits for its end."""
        action = self._post(verb)["id"]
        self._users.receipts.append(Receipt(verb, self._uid, self._reason))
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
            raise NoAnswerError(f"{answer.status} {answer.data[:200]!r}")
        return answer.json()

    def _seen(self) -> Object:
        claim = self._users.claims.get(self._key)
        return claim if claim and claim["metadata"]["uid"] == self._uid else {}

    def _until(self, is_taken: Callable[[], bool]) -> None:
        while True:
            try:
                if is_taken():
                    return
                self._sleep(_LOOK_EVERY)
            except (KubeError, NoAnswerError, urllib3.exceptions.HTTPError) as error:
                self.at = f"{self._step}, which last failed with: {error}"
                self._sleep(2)

    def _sleep(self, seconds: float) -> None:
        if self._users.stop.wait(seconds):
            raise _StoppedError
