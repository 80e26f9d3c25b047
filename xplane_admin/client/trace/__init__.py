"""`xplane-admin trace`: one resource's tree and cause, in a terminal, from the REST API."""
