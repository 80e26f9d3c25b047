"""Runs controllers: the queue, the dispatcher that fills it and the workers that empty it."""
