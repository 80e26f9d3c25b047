"""The pages that create, edit and delete. The services decide, and keep the audit trail."""
