"""The reconciler of the claims that XRDs offer."""
