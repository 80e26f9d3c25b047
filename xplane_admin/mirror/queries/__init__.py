"""Reads of the mirror, for both the pages and the REST API."""
