"""What the runs about reconciling share: their controllers, their rivals and their stopwatch."""
