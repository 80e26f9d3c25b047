"""A release's revisions, read from the Secrets in which Helm 3 and 4 store them."""

import base64
import gzip
import io
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile

import orjson

from reconcilers.kube.client import Client, Query
from reconcilers.operators.errors import ProgramError
from reconcilers.resource import dumping, meta, parsing
from reconcilers.resource.keys import SECRET, Key, Object

DEPLOYED, FAILED, SUPERSEDED, UNINSTALLED = "deployed", "failed", "superseded", "uninstalled"
SECRET_TYPE = "helm.sh/release.v1"
_INTERRUPTED = "Interrupted"


class ReleaseError(ProgramError):
    """A release cannot be read or changed. The text holds no secret."""


@dataclass(frozen=True)
class Revision:
    secret: Object

    @property
    def number(self) -> int:
        return int(meta.labels(self.secret)["version"])

    @property
    def status(self) -> str:
        return meta.labels(self.secret).get("status", "")

    @property
    def is_unfinished(self) -> bool:
        return self.status not in (DEPLOYED, FAILED, SUPERSEDED, UNINSTALLED)

    @property
    def has_failed(self) -> bool:
        """Also true of a failed revision that a failed rollback has marked as superseded."""
        description = self.description
        return self.status == FAILED or " failed: " in description or description == _INTERRUPTED

    @property
    def is_uninstalled(self) -> bool:
        """Also true once an install has replaced it."""
        return self.status == UNINSTALLED or self.description == "superseded by new release"

    @property
    def is_by_operator(self) -> bool:
        """A person's helm leaves no owner on a revision that it writes."""
        return bool(meta.controller_of(self.secret))

    @property
    def age(self) -> float:
        """The seconds since Helm last wrote the revision."""
        created = datetime.fromisoformat(self.secret["metadata"]["creationTimestamp"])
        modified = int(meta.labels(self.secret).get("modifiedAt", 0))
        return time.time() - max(created.timestamp(), modified)

    @cached_property
    def release(self) -> Object:
        try:
            packed = base64.b64decode(base64.b64decode(self.secret["data"]["release"]))
            with gzip.open(io.BytesIO(packed)) as stream:
                release: Object = orjson.loads(stream.read(parsing.LIMITS.size))
        except (KeyError, ValueError, OSError, EOFError):
            raise ReleaseError(f"the Secret {Key.of(self.secret)} holds no release") from None
        return release

    @property
    def chart(self) -> Object:
        """What the chart's Chart.yaml said."""
        return dict(self.release["chart"]["metadata"])

    @property
    def values(self) -> Object:
        return self.release.get("config") or {}

    @property
    def description(self) -> str:
        return str(self.release["info"].get("description", ""))

    @cached_property
    def objects(self) -> list[Object]:
        """The rendered objects, without hooks."""
        return list(objects(self.release.get("manifest", "")))


@dataclass(frozen=True)
class History:
    client: Client
    key: Key
    revisions: list[Revision]
    """The oldest first."""

    @classmethod
    def read(cls, client: Client, key: Key) -> "History":
        query = Query(SECRET, key.namespace, labels=f"owner=helm,name={key.name},version")
        revisions = sorted(map(Revision, client.items(query)), key=lambda each: each.number)
        return cls(client, key, revisions)

    def reread(self) -> "History":
        return self.read(self.client, self.key)

    @property
    def last(self) -> Revision | None:
        return self.revisions[-1] if self.revisions else None

    @property
    def good(self) -> Revision | None:
        """The last revision that worked. Helm supersedes it just before it records the next one as
        deployed, so a killed upgrade can leave none deployed."""
        superseded = None
        for each in takewhile(lambda each: not each.is_uninstalled, reversed(self.revisions)):
            if each.status == DEPLOYED:
                return each
            if each.status == SUPERSEDED and not (superseded or each.has_failed):
                superseded = each
        return superseded

    def numbered(self, number: int) -> Revision | None:
        return next((each for each in self.revisions if each.number == number), None)

    def mark_failed(self, revision: Revision) -> None:
        """Ends an unfinished revision, which Helm has no command for, and will not work past."""
        info = revision.release["info"] | {"status": FAILED, "description": _INTERRUPTED}
        self._patch(revision, {"labels": {"status": FAILED}}, data=_packed(revision, info=info))

    def set_objects(self, revision: Revision, listed: list[Object]) -> None:
        """Changes which objects Helm takes to be the revision's."""
        self._patch(revision, {}, data=_packed(revision, manifest=dumping.dump_all(listed)))

    def annotate(self, revision: Revision, annotations: dict[str, str]) -> None:
        self._patch(revision, {"annotations": annotations})

    def delete(self, revisions: Iterable[Revision]) -> None:
        for each in revisions:
            self.client.delete(SECRET, Key.of(each.secret), uid=each.secret["metadata"]["uid"])

    def _patch(self, revision: Revision, metadata: Object, **fields: Object) -> None:
        read = {"resourceVersion": revision.secret["metadata"]["resourceVersion"]}
        self.client.patch(SECRET, Key.of(revision.secret), {"metadata": metadata | read, **fields})


def _packed(revision: Revision, **changes: object) -> Object:
    packed = base64.b64encode(gzip.compress(orjson.dumps(revision.release | changes)))
    return {"release": base64.b64encode(packed).decode()}


def objects(manifest: str) -> Iterator[Object]:
    """The named objects of a rendered manifest. As in Helm, a repeated key's last value counts."""
    for _, document in parsing.documents(manifest, repeats=[], top_level_repeats=True):
        if isinstance(document, dict):
            is_list = str(document.get("kind")).endswith("List") and "items" in document
            for obj in (document["items"] or []) if is_list else [document]:
                if (obj.get("metadata") or {}).get("name"):
                    yield orjson.loads(orjson.dumps(obj))


def is_kept(obj: Object) -> bool:
    """Whether Helm is told to leave the object when its release goes."""
    return str(meta.annotations(obj).get("helm.sh/resource-policy")).strip().lower() == "keep"


def everything(release: Object) -> list[Object]:
    """A release's objects and hooks."""
    parts = [release, *(release.get("hooks") or [])]
    return [obj for part in parts for obj in objects(part.get("manifest", ""))]
