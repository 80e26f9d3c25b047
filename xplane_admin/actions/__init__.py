"""Reconciles, pauses and resumes that users ask for. Workers carry them out, and audit each."""
