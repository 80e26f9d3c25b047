"""The REST routes for reconciles, pauses and resumes."""
