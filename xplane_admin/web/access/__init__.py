"""The pages for users, groups, grants and one's own account."""
