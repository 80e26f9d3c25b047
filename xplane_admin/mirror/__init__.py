"""The clusters' objects as Django models, kept current by list-and-watch."""
