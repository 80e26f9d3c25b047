"""What users do to each claim, and when. The seed decides all of it."""

import random
from typing import Literal, NamedTuple

from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.resource.keys import Key, Kind, Object

APPLICATION = Kind("demo.xplane-admin.dev", "v1alpha1", "Application", "applications", True)
CLAIM_KINDS = (POSTGRESQL_INSTANCE.kind, APPLICATION)

Step = Literal[
    "create", "ready", "edit", "delete", "gone", "reconcile", "pause", "resume", "console_delete"
]


class Plot(NamedTuple):
    name: str
    kind: Kind
    steps: tuple[Step, ...]


_STEPS: dict[str, tuple[Step, ...]] = {
    "kept": ("create", "ready", "reconcile"),
    "paused": ("create", "ready", "pause", "resume"),
    "deleted": ("create", "ready", "delete", "gone"),
    "regretted": ("create", "delete", "gone"),
    "removed": ("create", "ready", "console_delete", "gone"),
    "remade": ("create", "delete", "gone", "create", "ready"),
}
PLOTS = (
    *(Plot(f"classic-{name}", POSTGRESQL_INSTANCE.kind, steps) for name, steps in _STEPS.items()),
    *(Plot(f"composed-{name}", APPLICATION, steps) for name, steps in _STEPS.items()),
    Plot("composed-edited", APPLICATION, ("create", "edit", "ready")),
)
EDIT = {"spec": {"size": "large", "logLevel": "debug"}}


class Story(NamedTuple):
    key: Key
    plot: Plot
    waits: tuple[float, ...]
    """Seconds before each step."""

    def manifest(self) -> Object:
        return {
            "apiVersion": self.plot.kind.api_version,
            "kind": self.plot.kind.kind,
            "metadata": self.key._asdict(),
            "spec": {"writeConnectionSecretToRef": {"name": self.key.name}},
        }


def calm() -> list[Story]:
    """Each plot once, to learn how it ends when nothing goes wrong."""
    return [Story(calm_key(plot), plot, (0,) * len(plot.steps)) for plot in PLOTS]


def calm_key(plot: Plot) -> Key:
    return Key("calm", plot.name)


def write(seed: int, claims: int, seconds: float, namespace: str = "storm") -> list[Story]:
    dice = random.Random(f"stories {seed}")
    stories = []
    for number in range(claims):
        plot = PLOTS[number % len(PLOTS)]
        waits = (dice.uniform(0, seconds), *(dice.uniform(0, 2) for _ in plot.steps[1:]))
        stories.append(Story(Key(namespace, f"{plot.name}-{number}"), plot, waits))
    return stories
