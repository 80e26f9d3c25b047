"""What a composition function is given and returns, as plain Python values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from reconcilers.resource.keys import Object

ENVIRONMENT = "apiextensions.crossplane.io/environment"
"""The context key under which steps pass the environment along."""

SYSTEM_CONDITIONS = ("Ready", "Synced", "Healthy", "UpToDate", "Responsive")
"""Those that no function may set."""


@dataclass
class Resource:
    object: Object = field(default_factory=dict)
    connection: dict[str, bytes] = field(default_factory=dict)
    ready: bool | None = None


@dataclass
class State:
    composite: Resource = field(default_factory=Resource)
    resources: dict[str, Resource] = field(default_factory=dict)
    """The children, by the names that the Composition gives them."""


@dataclass(frozen=True)
class Report:
    """Becomes an event or, if it is fatal, ends the pass before anything is written."""

    severity: Literal["fatal", "warning", "normal"]
    message: str
    reason: str = ""
    to_claim: bool = False
    step: str = ""
    """The pipeline fills this in."""


@dataclass(frozen=True)
class CustomCondition:
    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str = ""
    to_claim: bool = False


@dataclass(frozen=True)
class Requirement:
    """Other objects that a function wants to see: one by name, or all with these labels."""

    api_version: str
    kind: str
    name: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    namespace: str = ""


@dataclass
class Request:
    """A function may change and return any part of it: each call has its own copy."""

    observed: State
    desired: State = field(default_factory=State)
    input: Object = field(default_factory=dict)
    context: Object = field(default_factory=dict)
    required: dict[str, list[Object]] = field(default_factory=dict)
    credentials: dict[str, dict[str, bytes]] = field(default_factory=dict)

    def response(self) -> "Response":
        """One that passes on what the earlier steps made."""
        return Response(self.desired, self.context)


@dataclass
class Response:
    desired: State
    context: Object = field(default_factory=dict)
    reports: list[Report] = field(default_factory=list)
    conditions: list[CustomCondition] = field(default_factory=list)
    requirements: dict[str, Requirement] = field(default_factory=dict)
    ttl: float | None = None
    unrendered: dict[str, str] = field(default_factory=dict)
    """Children that could not be rendered, and why. They are neither applied nor deleted."""
    postponed: set[str] = field(default_factory=set)
    """Children that were left out until their input exists, for the composite's `Ready` to name."""


class FunctionError(Exception):
    """A function cannot be run, or cannot go on. The text is one line, fit for a user."""


Function: TypeAlias = Callable[[Request], Response]
