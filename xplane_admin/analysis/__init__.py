"""Pure functions that read Kubernetes objects: role, health, binding, edges, redaction."""
