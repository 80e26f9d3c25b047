"""Reads and writes the bundles from which Operator Lifecycle Manager (OLM) installs operators."""
