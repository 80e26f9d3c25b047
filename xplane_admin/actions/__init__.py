"""Writes to a cluster on a user's behalf, with a record of each."""
