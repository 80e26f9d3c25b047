"""Creating and editing objects, with a dry run first."""
