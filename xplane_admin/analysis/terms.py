"""The fixed words of the REST API and the pages."""

from collections.abc import Iterable
from enum import StrEnum


class Role(StrEnum):
    CLAIM = "claim"
    CLASS = "class"
    MANAGED = "managed"
    COMPOSITE = "composite"
    PROVIDER_CONFIG = "provider_config"
    COMPOSITION = "composition"
    DEFINITION = "definition"
    PACKAGE = "package"
    USAGE = "usage"
    SECRET = "secret"
    OTHER = "other"


class Health(StrEnum):
    """Worst first."""

    FAILING = "failing"
    DELETING = "deleting"
    PAUSED = "paused"
    UNKNOWN = "unknown"
    PROGRESSING = "progressing"
    HEALTHY = "healthy"
    NONE = "none"


def worst(healths: Iterable[str]) -> Health:
    present = set(healths)
    return next((health for health in Health if health in present), Health.NONE)


class EdgeType(StrEnum):
    """What the source of an edge needs its target for."""

    BINDS = "binds"
    COMPOSES = "composes"
    CLASS = "class"
    PROVIDER_CONFIG = "provider_config"
    CREDENTIALS = "credentials"
    CONNECTION_SECRET = "connection_secret"
