"""Groups a resource's desired and observed fields for parts/drift.html."""

from dataclasses import dataclass

from xplane_admin.analysis.objects import drift
from xplane_admin.analysis.objects.drift import DriftField, DriftState
from xplane_admin.mirror.models import Resource

MAX_FIELDS = 300
"""How many fields of each state are listed. The YAML on the same page has the rest."""

_FOLDS = {
    DriftState.REDACTED: ("Redacted", "Secret values are not stored, so they cannot be compared."),
    DriftState.UNREPORTED: ("Not reported", "The provider does not say what these are now."),
    DriftState.REFERENCE: ("References", "They fill in other fields, and those are compared."),
    DriftState.SAME: ("Matching", ""),
}


@dataclass(frozen=True)
class Section:
    state: DriftState
    total: int
    fields: list[DriftField]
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

    def section(state: DriftState, *words: str) -> Section:
        members = [field for field in found if field.state is state]
        return Section(state, len(members), members[:MAX_FIELDS], *words)

    return Comparison(
        section(DriftState.DIFFERS),
        [fold for state, words in _FOLDS.items() if (fold := section(state, *words)).total],
        observed=any(field.observed is not None for field in found),
        may_update=drift.may_update(resource.object),
    )
