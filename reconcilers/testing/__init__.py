"""Testing providers and steps without a cluster. docs/testing.md is the manual."""

from reconcilers.testing.waiting import eventually

__all__ = ["eventually"]
