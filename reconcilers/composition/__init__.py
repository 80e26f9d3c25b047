"""XRDs, Compositions, composites, their claims and Usages, in Crossplane's API groups."""
