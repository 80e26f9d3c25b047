"""What the reconciler may do to an external resource."""

from dataclasses import dataclass
from typing import Literal, Self

from reconcilers.resource.keys import Object

Action = Literal["Observe", "Create", "Update", "Delete", "LateInitialize", "*"]

_WITHOUT_CREATE = [
    set(),
    {"Delete"},
    {"Update"},
    {"LateInitialize"},
    {"Update", "LateInitialize"},
]


@dataclass(frozen=True)
class ManagementPolicy:
    """A spec's `managementPolicies`, with its deletion or reclaim policy."""

    actions: frozenset[str]
    deletes_by_default: bool

    @classmethod
    def of(cls, spec: Object, *, classic: bool) -> Self:
        unset = "Retain" if classic else "Delete"
        deletion = spec.get("deletionPolicy") or spec.get("reclaimPolicy") or unset
        return cls(frozenset(spec.get("managementPolicies", ["*"])), deletion == "Delete")

    @property
    def paused(self) -> bool:
        return not self.actions

    @property
    def only_observes(self) -> bool:
        return self.actions == {"Observe"}

    @property
    def valid(self) -> bool:
        if "*" in self.actions:
            return len(self.actions) == 1
        rest = self.actions - {"Observe"}
        return "Observe" in self.actions and ("Create" in rest or rest in _WITHOUT_CREATE)

    @property
    def deletes(self) -> bool:
        """Whether deleting the managed resource deletes the external one."""
        return self.deletes_by_default if "*" in self.actions else "Delete" in self.actions
