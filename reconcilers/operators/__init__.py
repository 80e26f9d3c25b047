"""The operator framework: steps describe the desired state, and the framework writes it."""
