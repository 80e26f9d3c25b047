"""The mirror's writes: set-based SQL on the one connection that holds a cluster's lock."""
