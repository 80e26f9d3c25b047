"""New providers and operators, from the templates in `files`."""
