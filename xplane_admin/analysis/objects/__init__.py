"""What one object says about itself: health, conditions, drift and history."""
