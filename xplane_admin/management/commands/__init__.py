"""One module for each subcommand of `xplane-admin`."""
