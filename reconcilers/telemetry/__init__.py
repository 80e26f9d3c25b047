"""What any layer may say about its work: spans, metrics, and notes on the pass that is running.

Nothing here does I/O, or lets a failure of its own reach the caller.
"""
