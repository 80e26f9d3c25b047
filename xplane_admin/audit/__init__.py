"""Who did what, why and when, and what came of it."""
