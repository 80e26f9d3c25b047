"""The `xplane-admin` command."""

import atexit
import gc
import os
import sys
from importlib.metadata import version

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from xplane_admin.core import open_files, system_libraries
from xplane_admin.sandbox import environment

USAGE = """\
usage: xplane-admin COMMAND [OPTIONS]

A console for Crossplane clusters, and a Crossplane-style control plane in Python.

On your own machine:
  demo             Run everything, with a sandbox cluster and sample claims
  up               Run the console against your own clusters, read-only by default
  trace            Print a resource's tree and the cause of its trouble
  render           Print what a Composition makes of a composite or a claim, offline

In production, one process for each role:
  web              Serve the console and the REST API
  mirror           Keep the database in step with the clusters
  dispatch         Watch the controllers' kinds, and queue work
  worker           Run reconcilers and actions

Your own controllers:
  new              Start a provider or an operator, or add an API to one

Setting up:
  manifests        Print CRDs, RBAC and Deployments, for a plug-in or for xplane-admin
  migrate          Create or upgrade the database's tables
  install          Apply, or print, the controllers' CRDs
  package          Lint or install a Crossplane package
  createsuperuser  Add a user who signs in with a password
  changepassword   Set such a user's password
  access           Manage users, groups and grants
  token            Make API tokens and one-time sign-in links

`xplane-admin COMMAND --help` describes a command, and `xplane-admin help --commands` also lists
Django's own. `xplane-admin --version` prints the version."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE)
    elif arguments[0] == "version" or "--version" in arguments:
        print(f"xplane-admin {version('xplane-admin')}")
    else:
        _run(arguments)


def _run(arguments: list[str]) -> None:
    if arguments[0] in ("demo", "up"):
        environment.drop_foreign_settings()
    open_files.raise_limit()
    # Modules and decoded objects are many small containers with few cycles. With Python's default
    # threshold, searching them takes a third of a command's start and exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ["DJANGO_SETTINGS_MODULE"] = "xplane_admin.settings"
    try:
        # Django would hide a bad setting behind "unknown command".
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line(["xplane-admin", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"CommandError: {error}")
    except ImportError as error:
        if "--traceback" in arguments or not (advice := system_libraries.advice(error)):
            raise
        sys.exit(f"CommandError: {advice}")
    except OperationalError as error:
        if "--traceback" in arguments:
            raise
        cause = str(error).partition("\n")[0]
        sys.exit(f"CommandError: cannot use PostgreSQL (DATABASE_URL): {cause}")
    except KeyboardInterrupt:
        sys.exit(130)
