"""The Django project. Its public surface is the commands, the settings and the REST API."""

# Loading the app here makes it the one that every `shared_task` sends through.
from xplane_admin.celery import app as celery_app

__all__ = ["celery_app"]
