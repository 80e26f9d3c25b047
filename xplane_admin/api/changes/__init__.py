"""The REST routes for creating, editing, deleting and recovering objects."""
