"""What every role needs: cluster clients, logging, the HTTP server and process limits."""
