"""Compares a snapshot with a recording, field by field."""

from typing import Any, NamedTuple

from conformance.composition import differences
from conformance.composition.engine import OURS


class Mismatch(NamedTuple):
    """One field that differs. A value is None on the side that lacks the field."""

    major: str
    case: str
    step: str
    object: str
    path: str
    recorded: Any
    found: Any

    def __str__(self):
        where = f"step {self.step!r}: {self.object}: {self.path or 'the whole object'}"
        return (
            f"{where}: Crossplane {self.major} had {self.recorded!r}, and this has {self.found!r}"
        )


def mismatches(recording, step, snapshot):
    recorded = recording.steps.get(step, {})
    return [
        Mismatch(recording.major, recording.case, step, title, *difference)
        for title in sorted(recorded.keys() | snapshot.keys())
        for difference in _differing(recorded.get(title), snapshot.get(title), ())
    ]


def unexplained(engine, recording, step, snapshot):
    """The mismatches that fail a test. Only our controllers may differ, and only as documented."""
    found = mismatches(recording, step, snapshot)
    return [each for each in found if engine != OURS or not differences.explaining(each)]


def problems(engine, recording, outcome):
    """One line for each way in which a whole play departs from its recording."""
    if list(outcome.steps) != list(recording.steps):
        return [f"the steps are {list(outcome.steps)}, and {list(recording.steps)} were recorded"]
    found = [
        str(mismatch)
        for step, snapshot in outcome.steps.items()
        for mismatch in unexplained(engine, recording, step, snapshot)
    ]
    return found or [f"step {step!r} needed a forced reconcile" for step in outcome.late]


def _differing(recorded, found, path):
    if path[-1:] == ("required",) and isinstance(recorded, list) and isinstance(found, list):
        recorded, found = sorted(recorded), sorted(found)
    sides = recorded, found
    # Inside an object, a missing map differs in each of the other side's fields.
    if any(sides) and all(isinstance(it, dict) or (path and it is None) for it in sides):
        recorded, found = recorded or {}, found or {}
        for name in sorted(recorded.keys() | found.keys()):
            yield from _differing(recorded.get(name), found.get(name), (*path, name))
    elif all(isinstance(it, list) for it in sides) and len(recorded) == len(found):
        for index, pair in enumerate(zip(recorded, found, strict=True)):
            yield from _differing(*pair, (*path, str(index)))
    elif recorded != found or type(recorded) is not type(found):
        yield ".".join(path), recorded, found
