"""Clients of the REST API, for the terminal."""
