"""Why an object is not healthy: the causes, their remedies, and the rules that find them."""
