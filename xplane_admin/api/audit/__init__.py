"""The REST routes for the audit trail."""
