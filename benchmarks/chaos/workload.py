"""What users do to each claim, and when. The seed decides all of it."""

import random
from typing import Literal, NamedTuple

from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.resource.keys import Key, Kind, Object

APPLICATION = Kind("demo.xplane-admin.dev", "v1alpha1", "Application", "applications", True)
CLASSIC = POSTGRESQL_INSTANCE.kind
CLAIM_KINDS = (CLASSIC, APPLICATION)

Step = Literal[
    "create", "ready", "edit", "delete", "gone", "reconcile", "pause", "resume", "console_delete"
]


class Lifecycle(NamedTuple):
    """The steps that a user takes with a claim of one kind."""

    name: str
    kind: Kind
    steps: tuple[Step, ...]


_STEPS: dict[str, tuple[Step, ...]] = {
    "kept": ("create", "ready", "reconcile"),
    "paused": ("create", "ready", "pause", "resume"),
    "deleted": ("create", "ready", "delete", "gone"),
    "cancelled": ("create", "delete", "gone"),
    "removed": ("create", "ready", "console_delete", "gone"),
    "remade": ("create", "delete", "gone", "create", "ready"),
}
LIFECYCLES = (
    *(Lifecycle(f"classic-{name}", CLASSIC, steps) for name, steps in _STEPS.items()),
    *(Lifecycle(f"composed-{name}", APPLICATION, steps) for name, steps in _STEPS.items()),
    Lifecycle("composed-edited", APPLICATION, ("create", "edit", "ready")),
)
EDIT = {"spec": {"size": "large", "logLevel": "debug"}}


class PlannedClaim(NamedTuple):
    key: Key
    lifecycle: Lifecycle
    waits: tuple[float, ...]
    """Seconds before each step."""

    def manifest(self) -> Object:
        return {
            "apiVersion": self.lifecycle.kind.api_version,
            "kind": self.lifecycle.kind.kind,
            "metadata": self.key._asdict(),
            "spec": {"writeConnectionSecretToRef": {"name": self.key.name}},
        }


def baseline() -> list[PlannedClaim]:
    """One claim for each lifecycle, to learn how it ends when nothing goes wrong."""
    return [PlannedClaim(baseline_key(each), each, (0,) * len(each.steps)) for each in LIFECYCLES]


def baseline_key(lifecycle: Lifecycle) -> Key:
    return Key("baseline", lifecycle.name)


def generate(seed: int, count: int, seconds: float, namespace: str = "storm") -> list[PlannedClaim]:
    rng = random.Random(f"stories {seed}")
    planned = []
    for number in range(count):
        lifecycle = LIFECYCLES[number % len(LIFECYCLES)]
        waits = (rng.uniform(0, seconds), *(rng.uniform(0, 2) for _ in lifecycle.steps[1:]))
        planned.append(PlannedClaim(Key(namespace, f"{lifecycle.name}-{number}"), lifecycle, waits))
    return planned
