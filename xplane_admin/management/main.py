"""Runs a management command, and turns a failure to start Django into one line."""

import atexit
import gc
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from xplane_admin.apps import ProjectConfig
from xplane_admin.core import memory, open_files, system_libraries
from xplane_admin.sandbox import environment


def run(arguments: list[str]) -> None:
    if arguments[0] in ("demo", "up"):
        environment.drop_foreign_settings()
    open_files.raise_limit()
    if arguments[0] == "mirror":
        memory.tune_allocator()
        ProjectConfig.uses_celery = False  # the mirror sends no tasks, and Celery takes 5 MB
    # Modules and decoded objects are many small containers with few cycles. With Python's default
    # threshold, searching them takes a third of a command's start and exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if arguments[0] == "render":
        _render(arguments)
        return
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


def _render(arguments: list[str]) -> None:
    """Runs `render` without loading the project, which it does not need and is slow to load."""
    import structlog

    from xplane_admin.management.commands import render

    settings.configure()
    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
    render.Command().run_from_argv(["xplane-admin", *arguments])
