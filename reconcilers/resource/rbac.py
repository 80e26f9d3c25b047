"""What a controller may ask of the API server."""

from collections.abc import Sequence
from typing import NamedTuple


class Rule(NamedTuple):
    """One RBAC rule. The core group is the empty string."""

    group: str
    resources: Sequence[str]
    verbs: Sequence[str]
    names: Sequence[str] = ()
    """If given, only the objects of these names."""
