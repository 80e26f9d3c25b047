"""The work that every contender does on a Widget. The rivals import nothing else of ours, so that
their memory is their own."""

from datetime import UTC, datetime
from typing import Any

GROUP = "bench.example.org"
VERSION = "v1"
PLURAL = "widgets"
FINALIZER = f"{GROUP}/cleanup"


def ready_status(generation: int) -> dict[str, Any]:
    """What an `Operator` writes after a run."""
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    held = {"status": "True", "lastTransitionTime": now, "observedGeneration": generation}
    reasons = {"Ready": "Available", "Synced": "ReconcileSuccess"}
    return {
        "observedGeneration": generation,
        "conditions": [{"type": type, "reason": why, **held} for type, why in reasons.items()],
    }
