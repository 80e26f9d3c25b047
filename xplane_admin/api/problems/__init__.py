"""The REST routes for problems."""
