"""Crossplane-style control loops. The public names are listed in docs/providers.md."""
