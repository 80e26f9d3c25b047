"""The managed-resource loop."""
