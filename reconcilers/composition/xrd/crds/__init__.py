"""CRDs: those of composition's own kinds, and those that an XRD generates."""
