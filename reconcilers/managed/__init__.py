"""Managed resources: how a provider declares them, and the reconciler that drives it."""
