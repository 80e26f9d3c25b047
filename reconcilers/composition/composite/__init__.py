"""The reconciler of composite resources (XRs), which applies their composed resources."""
