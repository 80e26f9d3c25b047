"""Runs under faults. docs/faults.md describes the method."""
