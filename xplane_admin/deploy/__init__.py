"""What it takes to run in a cluster, worked out from the controllers. No cluster is asked."""
