"""What the watches of one cluster tell its writer."""

import time
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from xplane_admin.analysis.kinds.kind_info import GroupKind, KindInfo
from xplane_admin.analysis.objects.events import EventSummary
from xplane_admin.analysis.objects.summary import Summary


@dataclass(frozen=True, slots=True)
class ObjectDeleted:
    id: uuid.UUID
    info: KindInfo


@dataclass(frozen=True, slots=True)
class SyncStatus:
    """Whether a kind is in sync. With no error, all of the kind's objects have been delivered."""

    info: KindInfo
    error: str = ""
    forbidden: bool = False
    namespaces: tuple[str, ...] = ()
    """The namespaces in which the kind is listed. Empty for all."""
    skipped: str = ""
    """Set if the error is harmless while no object of the kind is mirrored. The value is the
    `Absent` that references to the kind show."""


@dataclass(frozen=True, slots=True)
class NamespaceTerminating:
    namespace: str
    is_terminating: bool


class Defined(NamedTuple):
    """A custom kind. `info` is None unless the kind is to be mirrored in full."""

    key: GroupKind
    info: KindInfo | None


@dataclass(frozen=True)
class DefinitionChanged:
    """A CRD was added or changed or, if `defined` is None, deleted."""

    name: str
    defined: Defined | None


@dataclass(frozen=True)
class SchemaChanged:
    """The compressed schema of a kind's spec. Sent after the kind's definition, written to the
    database, and not kept in memory."""

    key: GroupKind
    packed: bytes


@dataclass(frozen=True)
class Discovered:
    """Every custom kind that discovery found. `unread` gives the error of each API group that could
    not be read."""

    kinds: list[Defined]
    unread: dict[str, str]


@dataclass(frozen=True)
class ClusterStatus:
    """A feed has caught up or, with an error, fallen behind."""

    error: str = ""
    forbidden: bool = False
    at: float = field(default_factory=time.monotonic)


WatchMessage: TypeAlias = Summary | ObjectDeleted | SyncStatus | EventSummary | NamespaceTerminating
Message: TypeAlias = WatchMessage | DefinitionChanged | Discovered | SchemaChanged | ClusterStatus
