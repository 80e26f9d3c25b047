"""Classic claims and classes."""
