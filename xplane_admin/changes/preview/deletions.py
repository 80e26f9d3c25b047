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
        """Identifies these deletions exactly, unless the preview timed out.

        Previews that time out stop at different places, and tell the user "at least". The token
        then says only whether anything is deleted, and whether any data is destroyed.
        """
        if self.timed_out:
            return _at_least_token(self._severity)
        return self._exact_token(partial=self.partial)

    def are_covered_by(self, token: str) -> bool:
        """Whether confirming the preview with this token agreed to these deletions."""
        if token in map(_at_least_token, range(self._severity, 3)):
            return True
        return not self.timed_out and token in (self.token, self._exact_token(partial=True))

    @property
    def _severity(self) -> int:
        """0 if nothing is deleted, 1 if objects are, and 2 if external resources are too."""
        return bool(self.deleted) + bool(self.destroyed)

    def _exact_token(self, *, partial: bool) -> str:
        facts = repr([partial, sorted(f"{key} {effect}" for key, effect in self.external.items())])
        return TOKEN_PREFIX + hashlib.sha256(facts.encode()).hexdigest()[:20]


def _at_least_token(severity: int) -> str:
    return f"{TOKEN_PREFIX}at-least-{severity}"
