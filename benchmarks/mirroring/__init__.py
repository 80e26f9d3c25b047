"""The parts of the runs `mirror` and `ingest`."""
