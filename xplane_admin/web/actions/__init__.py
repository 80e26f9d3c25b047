"""The pages that preview, start and follow reconciles, pauses and resumes."""
