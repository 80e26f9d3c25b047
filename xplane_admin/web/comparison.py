"""Desired against observed, as parts/drift.html shows it."""

from dataclasses import dataclass

from xplane_admin.analysis import drift
from xplane_admin.analysis.drift import Field, State
from xplane_admin.mirror.models import Resource

MAX_FIELDS = 300
"""Of each state. The YAML on the same page has the rest."""

_FOLDS = {
    State.REDACTED: ("Redacted", "Secret values are not stored, so they cannot be compared."),
    State.UNREPORTED: ("Not reported", "The provider does not say what these are now."),
    State.REFERENCE: ("References", "They fill in other fields, and those are compared."),
    State.SAME: ("Matching", ""),
}


@dataclass(frozen=True)
class Section:
    state: State
    total: int
    fields: list[Field]
    title: str = ""
    explanation: str = ""

    @property
    def omitted(self) -> int:
        return self.total - len(self.fields)


@dataclass(frozen=True)
class Comparison:
    differences: Section
    folds: list[Section]
    observed: bool
    may_update: bool


def of(resource: Resource) -> Comparison | None:
    found = drift.compare(resource.object)
    if not found:
        return None

    def section(state: State, *words: str) -> Section:
        members = [field for field in found if field.state is state]
        return Section(state, len(members), members[:MAX_FIELDS], *words)

    return Comparison(
        section(State.DIFFERS),
        [fold for state, words in _FOLDS.items() if (fold := section(state, *words)).total],
        observed=any(field.observed is not None for field in found),
        may_update=drift.may_update(resource.object),
    )
