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
    """With no error, all of the kind's objects have been delivered."""

    info: KindInfo
    error: str = ""
    forbidden: bool = False
    namespaces: tuple[str, ...] = ()
    """Where it is listed. Empty for everywhere."""
    skipped: str = ""
    """If the error is no fault so long as we hold no such object: the `Absent` to give them."""


@dataclass(frozen=True, slots=True)
class NamespaceTerminating:
    namespace: str
    is_terminating: bool


class Defined(NamedTuple):
    """A custom kind. It has no `info` if it is not one to mirror in full."""

    key: GroupKind
    info: KindInfo | None


@dataclass(frozen=True)
class DefinitionChanged:
    """What a CRD now defines: None once it is deleted."""

    name: str
    defined: Defined | None


@dataclass(frozen=True)
class SchemaChanged:
    """What a kind's spec may hold. It follows the news of its kind, and is stored, not kept."""

    key: GroupKind
    packed: bytes


@dataclass(frozen=True)
class Discovered:
    """Every custom kind but those of the `unread` API groups, each of which has a reason."""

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
