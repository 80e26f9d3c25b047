"""What an object refers to. These references are the edges of the graph."""
