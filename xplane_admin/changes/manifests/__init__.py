"""Reading a user's manifest, and comparing and merging it with a live object."""
