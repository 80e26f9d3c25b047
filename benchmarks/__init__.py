"""Measurements and fault runs on the sandbox. docs/reference/performance.md is their manual."""
