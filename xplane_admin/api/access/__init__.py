"""The REST routes for users, groups, grants and tokens."""
