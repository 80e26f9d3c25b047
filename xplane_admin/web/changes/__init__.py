"""The pages that create, edit, delete and recover objects."""
