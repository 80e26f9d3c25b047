"""`xplane-admin scorecard`: checks an OLM bundle, and runs its samples on the sandbox."""
