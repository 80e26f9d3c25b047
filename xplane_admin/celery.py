"""The Celery app, configured by the `CELERY_*` settings."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "xplane_admin.settings")

app = Celery("xplane_admin")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
