"""Getting and renewing the credentials that a kubeconfig names."""
