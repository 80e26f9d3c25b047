"""The pages for problems, which are failures grouped by cause."""
