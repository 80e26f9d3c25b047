"""The lists of resources, and one resource's page."""
