"""The binding phases of a classic claim and its managed resource."""

from enum import StrEnum


class Phase(StrEnum):
    UNBINDABLE = "Unbindable"
    UNBOUND = "Unbound"
    BOUND = "Bound"
    RELEASED = "Released"
