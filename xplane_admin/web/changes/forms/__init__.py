"""Forms made from a kind's schema."""
