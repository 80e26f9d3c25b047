"""The files that hold what Crossplane did. Each step is a JSON merge patch to the one before."""

from dataclasses import dataclass
from pathlib import Path

import yaml

FOLDER = Path(__file__).with_name("recorded")

_HEADER = "# What Crossplane did. Each step lists what changed, and null marks what went.\n"


@dataclass
class Recording:
    case: str
    major: str
    """Crossplane's major version: `v1` or `v2`."""
    steps: dict
    """The whole snapshot of each step, by the step's title."""


def path(case, major):
    return FOLDER / major / f"{case}.yaml"


def load(case, major):
    steps, state = {}, {}
    stored = yaml.load(path(case, major).read_text(), yaml.CSafeLoader)
    for title, changes in stored["steps"].items():
        steps[title] = state = _patched(state, changes)
    return Recording(case, major, steps)


def save(recording, version):
    steps, state = {}, {}
    for title, snapshot in recording.steps.items():
        steps[title], state = _changes(state, snapshot), snapshot
    stored = {"crossplane": version, "steps": steps}
    text = yaml.dump(stored, Dumper=_Dumper, sort_keys=False, width=1000, allow_unicode=True)
    file = path(recording.case, recording.major)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(_HEADER + text)


def _changes(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = {k: _changes(old.get(k), v) for k, v in new.items() if repr(old.get(k)) != repr(v)}
    return changed | {name: None for name in old if name not in new}


def _patched(old, changes):
    if not isinstance(changes, dict):
        return changes
    old = old if isinstance(old, dict) else {}
    merged = old | {name: _patched(old.get(name), each) for name, each in changes.items()}
    return {name: value for name, value in merged.items() if value is not None}


class _Dumper(yaml.SafeDumper):
    """Puts a map or list on one line if it is short."""

    def ignore_aliases(self, data):
        return True

    def represent_data(self, data):
        node = super().represent_data(data)
        if isinstance(data, dict | list):
            node.flow_style = len(repr(data)) <= 100
        return node
