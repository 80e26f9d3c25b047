"""Running a Composition for one composite. Nothing here writes to a cluster."""
