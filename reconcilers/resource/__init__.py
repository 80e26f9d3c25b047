"""The vocabulary: kinds, keys, conditions, metadata, field paths and CRDs."""
