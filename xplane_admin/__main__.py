"""Makes `python -m xplane_admin` the same as the `xplane-admin` command."""

from xplane_admin.cli import main

main()
