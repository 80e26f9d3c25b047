"""Recovers managed resources that wait for a person, after an interrupted create or lost data."""
