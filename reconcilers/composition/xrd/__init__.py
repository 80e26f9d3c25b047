"""XRDs: reading one, generating its CRDs, and the reconciler that installs them."""
