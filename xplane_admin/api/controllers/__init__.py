"""The REST routes for our own controllers."""
