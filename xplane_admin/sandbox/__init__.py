"""Fetches, starts and stops the local servers behind `demo` and `up`."""
