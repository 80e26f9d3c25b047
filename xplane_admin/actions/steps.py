"""What passes between the runner, which owns the database, and a verb, which owns the cluster."""

from dataclasses import dataclass
from typing import Any

from xplane_admin.actions.models import Outcome


@dataclass(frozen=True)
class Step:
    """The result of one step on a target. While it is pending, the next is `wait` seconds off."""

    outcome: Outcome
    detail: str
    wait: float = 0.0
    before: dict[str, Any] | None = None
    sent: bool = False
