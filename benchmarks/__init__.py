"""Measurements and fault runs on the sandbox. docs/performance.md is their manual."""
