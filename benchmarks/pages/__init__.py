"""Times the console's pages and their REST twins, over HTTP."""
