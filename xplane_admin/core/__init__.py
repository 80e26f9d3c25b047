"""What every role needs: cluster clients, logging, connection settings and process limits."""
