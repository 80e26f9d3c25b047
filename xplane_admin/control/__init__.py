"""Wires the reconcilers to this project's settings and to Celery."""
