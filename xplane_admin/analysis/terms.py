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


TREE_EDGES = (EdgeType.BINDS, EdgeType.COMPOSES)
"""The edges that make a tree, where the target confirms them."""


class Absent(StrEnum):
    """Why a reference has no row to show."""

    MISSING = "missing"  # a complete list lacks it
    DELETED = "deleted"  # it is gone, and what composed or bound it is being deleted
    UNSERVED = "unserved"  # the cluster has no such kind
    FORBIDDEN = "forbidden"  # the mirror's credentials may not list its kind
    NOT_CHECKED = "not_checked"  # its kind is not watched, or not yet listed
    HIDDEN = "hidden"  # the user may not see it


class Phase(StrEnum):
    UNBINDABLE = "Unbindable"
    UNBOUND = "Unbound"
    BOUND = "Bound"
    RELEASED = "Released"


class Generation(StrEnum):
    """Which Crossplane a kind's shape comes from. One cluster can serve several."""

    EARLY = "early"  # v0.3, whose classes, providers and managed resources are namespaced
    CLASSIC = "classic"
    V1 = "v1"
    V2 = "v2"
    ANY = "any"
