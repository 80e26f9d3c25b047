"""Testing providers and steps without a cluster. docs/testing.md is the manual."""

from reconcilers.pipeline.rehearsal import Rehearsal, rehearse
from reconcilers.testing.providers import Trial
from reconcilers.testing.waiting import eventually

__all__ = ["Rehearsal", "Trial", "eventually", "rehearse"]
