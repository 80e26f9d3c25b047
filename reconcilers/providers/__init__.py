"""Providers, found through entry points as a third party's would be."""
