"""Deleting objects, with a preview of all that the deletion reaches."""
