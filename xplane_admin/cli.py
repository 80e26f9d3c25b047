"""The `xplane-admin` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "xplane_admin.settings"
    execute_from_command_line(["xplane-admin", *sys.argv[1:]])
