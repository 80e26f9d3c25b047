"""What composition would do with a manifest that has passed its dry run. It writes nothing."""
