"""How far a classic claim and its resource are bound."""

from enum import StrEnum


class Phase(StrEnum):
    UNBINDABLE = "Unbindable"
    UNBOUND = "Unbound"
    BOUND = "Bound"
    RELEASED = "Released"
