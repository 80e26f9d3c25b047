#!/usr/bin/env python
"""The same commands as `xplane-admin`, from a checkout."""

from xplane_admin.cli import main

if __name__ == "__main__":
    main()
