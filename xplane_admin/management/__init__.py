"""The subcommands of `xplane-admin`, and the code that they share."""
