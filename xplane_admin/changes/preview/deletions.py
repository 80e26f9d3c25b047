"""What the previews of one manifest would delete, and the token that ties a confirmation to it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from xplane_admin.changes.preview.results import Effect, Preview

TOKEN_PREFIX = "deletes-"


@dataclass(frozen=True)
class ComposedDeletions:
    external: dict[str, str | None]
    """For each object that is deleted, what becomes of its external resource."""
    partial: bool
    timed_out: bool

    @classmethod
    def of(cls, previews: Iterable[Preview]) -> Self:
        """Two documents can lead to the same deletion, which counts once."""
        previews = list(previews)
        external = {
            f"{member.kind}/{member.namespace}/{member.name}/{member.resource_id}": member.external
            for preview in previews
            for tree in preview.composites
            for member in tree.children
            if member.effect is Effect.DELETE
        }
        partial = not all(preview.complete for preview in previews)
        return cls(external, partial, any(preview.timed_out for preview in previews))

    @property
    def deleted(self) -> int:
        return len(self.external)

    @property
    def destroyed(self) -> int:
        return list(self.external.values()).count("deleted")

    @property
    def token(self) -> str:
        """Names these deletions exactly, unless time cut the preview short.

        No two such previews stop at the same place. Their reader was told "at least", so the token
        then says only whether anything is deleted, and whether any data is destroyed.
        """
        return _at_least(self._gravity) if self.timed_out else self._exactly(partial=self.partial)

    def are_covered_by(self, token: str) -> bool:
        """Whether somebody who confirmed the preview with that token has agreed to these."""
        if token in map(_at_least, range(self._gravity, 3)):
            return True
        return not self.timed_out and token in (self.token, self._exactly(partial=True))

    @property
    def _gravity(self) -> int:
        return bool(self.deleted) + bool(self.destroyed)

    def _exactly(self, *, partial: bool) -> str:
        facts = repr([partial, sorted(f"{key} {fate}" for key, fate in self.external.items())])
        return TOKEN_PREFIX + hashlib.sha256(facts.encode()).hexdigest()[:20]


def _at_least(gravity: int) -> str:
    return f"{TOKEN_PREFIX}at-least-{gravity}"
