"""Which of the objects that a search found are its reference's targets."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from xplane_admin.analysis.choices import Inference
from xplane_admin.analysis.references.targets import EdgeTarget, ObjectReference


class Match(NamedTuple):
    target: EdgeTarget
    known_as: object
    """The match's external name and what its provider observed, nested in any way."""


def choose(
    reference: ObjectReference, matches: Sequence[Match], values: Collection[str], *, many: bool
) -> list[ObjectReference]:
    """One reference for each match. If some matches hold one of `values`, only those count. With no
    match, the reference itself is returned, as a placeholder."""
    if confirmed := [m for m in matches if any(one in values for one in _leaves(m.known_as))]:
        matches, reference = confirmed, reference._replace(inferred=Inference.VALUE)
    kinds = {match.target[:2] for match in matches}
    ambiguous = len(kinds if many else matches) > 1
    chosen = [reference._replace(target=match.target, ambiguous=ambiguous) for match in matches]
    return chosen or [reference]


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value:
        yield str(value)
