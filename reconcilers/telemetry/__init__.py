"""Spans, metrics, and notes on the running reconcile, for use from any layer.

Nothing here does I/O, or lets a failure of its own reach the caller.
"""
