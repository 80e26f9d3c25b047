"""What the watches of one cluster tell its writer."""

import uuid
from dataclasses import dataclass
from typing import TypeAlias

from xplane_admin.analysis.events import Report
from xplane_admin.analysis.kinds import KindInfo
from xplane_admin.analysis.summary import Summary


@dataclass(frozen=True, slots=True)
class Gone:
    id: uuid.UUID
    info: KindInfo


@dataclass(frozen=True, slots=True)
class Freshness:
    """With no error, all of the kind's objects have been delivered."""

    info: KindInfo
    error: str = ""
    forbidden: bool = False


News: TypeAlias = Summary | Gone | Freshness | Report
