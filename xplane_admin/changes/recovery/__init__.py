"""Answering a provider that waits for a person: an interrupted create, or lost data."""
