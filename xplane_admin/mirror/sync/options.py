"""How a cluster is mirrored."""

from dataclasses import dataclass
from datetime import timedelta

from xplane_admin.analysis.kinds.overrides import Overrides


@dataclass(frozen=True)
class Options:
    event_retention: timedelta
    history_retention: timedelta
    namespaces: tuple[str, ...] = ()
    """Empty for all."""
    overrides: Overrides | None = None
