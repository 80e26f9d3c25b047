"""Generates the CRDs, RBAC and Deployments that `xplane-admin manifests` prints, offline."""
