"""The REST routes for resources, kinds, clusters and the timeline."""
