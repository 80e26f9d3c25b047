"""The Controllers page."""
