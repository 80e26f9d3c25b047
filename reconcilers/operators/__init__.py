"""Operators: steps that describe what should be, on the runtime that all our loops share."""
