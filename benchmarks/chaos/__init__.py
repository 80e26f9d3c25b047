"""Runs under faults. docs/internals/faults.md describes the method."""
