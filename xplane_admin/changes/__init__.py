"""Creating, editing and deleting objects on a user's behalf, inside the request."""
