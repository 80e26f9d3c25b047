"""Users, tokens, and what each may see."""
