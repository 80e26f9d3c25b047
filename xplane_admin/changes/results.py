"""What the services answer. None of it holds a secret value."""

import uuid
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from reconcilers.resource.keys import Object
from xplane_admin.changes.preview.results import Preview
from xplane_admin.mirror.models import Resource


class WriteOutcome(StrEnum):
    VALID = "valid"
    """It passed the dry run, and no more was asked."""
    UNCHANGED = "unchanged"
    APPLIED = "applied"
    UNCONFIRMED = "unconfirmed"
    """It was sent and no answer came."""
    FAILED = "failed"
    REFUSED = "refused"
    SKIPPED = "skipped"
    """It was not sent, because of another document."""


class Editable(NamedTuple):
    object: Object
    text: str
    base: str
    """Hand it back with the edit: it tells what the edit started from."""


@dataclass
class DocumentResult:
    """What came of one document."""

    line: int
    kind: str
    namespace: str
    name: str
    resource_id: uuid.UUID | None = None
    operation: str = ""
    """`create` or `edit`. Empty if it was refused before that was known."""
    outcome: WriteOutcome = WriteOutcome.VALID
    diff: str = ""
    notes: tuple[str, ...] = ()
    no_effect: str = ""
    """The one of the notes, if any, that says that a controller will ignore this edit."""
    code: str = ""
    detail: str = ""
    status: int = 200
    awaits_kind: bool = False
    """An earlier document defines its kind, so the API server cannot check it yet."""
    preview: Preview | None = None
    """In a dry run of a claim, a composite or a Composition: what composing would then do."""
    uid: str = ""
    version: str = ""
    """The object's resourceVersion after the write."""

    @property
    def ok(self) -> bool:
        return self.outcome in (WriteOutcome.VALID, WriteOutcome.UNCHANGED, WriteOutcome.APPLIED)

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}{'/' if self.namespace else ''}{self.name}"


@dataclass(frozen=True)
class ApplyReport:
    cluster: str
    dry_run: bool
    documents: list[DocumentResult]
    base: str
    """Hand a dry run's back with the real one: it tells what the diffs started from."""

    @property
    def ok(self) -> bool:
        return all(document.ok for document in self.documents)


class DeletionEffect(StrEnum):
    DELETED = "deleted"
    ORPHANED = "orphaned"
    KEPT = "kept"
    """It stays, and a resource in the cluster still manages it."""
    ABSENT = "absent"
    """It was never created."""


class AffectedResource(NamedTuple):
    resource: Resource
    depth: int
    deleted: bool
    """Whether the object itself goes."""
    external: DeletionEffect | None
    """What becomes of the thing outside the cluster. None if it stands for no such thing."""
    why: str
    external_name: str
    """What that thing is called. For an `Object`, the kind and name of what it wraps."""


@dataclass(frozen=True)
class DeletionImpact:
    resource: Resource
    members: list[AffectedResource]
    """The object and all that its deletion reaches, parents first, if the reader may see them."""
    blockers: list[str]
    cautions: list[str]
    destroyed: frozenset[uuid.UUID]
    """The managed resources whose external resources are destroyed, hidden ones included."""
    in_use: str
    """Which Usage holds the object itself, in words. Empty if none does."""
    base: str
    """Hand it back with the confirmation: it tells which consequences were shown."""


class Receipt(NamedTuple):
    """What came of one write: `applied` or `unconfirmed`. Anything else is raised."""

    outcome: WriteOutcome
    detail: str
