"""The result of a preview. Nothing in it holds a secret value, or was derived from one."""

import uuid
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Effect(StrEnum):
    """What would happen to an object, the most serious first."""

    DELETE = "delete"
    UNKNOWN = "unknown"
    """The effect could not be worked out."""
    CREATE = "create"
    CHANGE = "change"
    UNCHANGED = "unchanged"
    UNAFFECTED = "unaffected"
    """A composite that would not take the change."""


class FieldChange(NamedTuple):
    path: str
    before: str | None
    """As JSON, like `after`. None where the field is not set."""
    after: str | None


@dataclass
class Member:
    """A composite, or something that it composes."""

    effect: Effect
    kind: str
    namespace: str
    name: str
    resource_name: str = ""
    """The resource's name in its Composition."""
    resource_id: uuid.UUID | None = None
    composition: str = ""
    external: str | None = None
    """For a managed resource that is deleted: whether the external one is deleted or orphaned."""
    notes: list[str] = field(default_factory=list)
    changes: list[FieldChange] = field(default_factory=list)
    depth: int = 0


@dataclass
class Tree:
    composite: Member
    children: list[Member] = field(default_factory=list)
    """The composed resources at every depth, each after its parent."""
    claim: str = ""
    """The namespace and name of the composite's claim."""

    @property
    def counts(self) -> dict[str, int]:
        """The composed resources by effect. The composite counts if it is unknown or unaffected."""
        found = Counter(member.effect for member in self.children)
        if self.composite.effect in (Effect.UNKNOWN, Effect.UNAFFECTED):
            found[self.composite.effect] += 1
        return {effect.value: found[effect] for effect in Effect}

    @property
    def effect(self) -> Effect:
        """The most serious effect in the tree."""
        found = {self.composite.effect, *(member.effect for member in self.children)}
        return next(effect for effect in Effect if effect in found)


@dataclass
class Preview:
    composites: list[Tree] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """The reasons why the preview may be incomplete."""
    timed_out: bool = False

    @property
    def complete(self) -> bool:
        return not self.gaps and not self.counts[Effect.UNKNOWN]

    @property
    def counts(self) -> dict[str, int]:
        each = [tree.counts for tree in self.composites]
        return {effect.value: sum(counts[effect] for counts in each) for effect in Effect}

    def add_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)
