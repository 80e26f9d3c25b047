"""The app that holds the management commands."""

from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "xplane_admin"
    uses_celery = True

    def ready(self) -> None:
        # Loading the Celery app makes it the one that every `shared_task` sends through. The
        # package's `__init__` must not load it, because the terminal commands import that too.
        if self.uses_celery:
            import_module("xplane_admin.celery")
