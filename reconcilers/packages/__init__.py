"""Crossplane packages: reading, linting and installing them."""
