"""Fetches, starts and stops the local servers behind `demo`, `up` and the tests."""
