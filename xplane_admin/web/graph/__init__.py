"""Drawing a dependency graph, and the graph's own page."""
