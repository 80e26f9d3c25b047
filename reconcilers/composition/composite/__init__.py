"""The reconciler of composite resources (XRs), and how it applies their children."""
